// The outcomes of trying a port on a case, and the precision classes that it is held to.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "model/port.h"

namespace braggbench {

enum class Status { pass, fail, crash, timeout, unsupported, unavailable };

inline constexpr std::array<std::string_view, 6> kStatusNames{
    "pass", "fail", "crash", "timeout", "unsupported", "unavailable"};

inline std::string_view name_of(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

inline bool is_failure(Status status) {
  return status == Status::fail || status == Status::crash || status == Status::timeout;
}

// A port did not produce an output to judge.
struct PortError : std::runtime_error {
  PortError(Status error_status, const std::string& reason)
      : std::runtime_error(reason), status(error_status) {}

  // model/port.h asks for these words.
  [[nodiscard]] bool is_out_of_memory() const {
    return std::string_view(what()).find("out of memory") != std::string_view::npos;
  }

  Status status;
};

enum class Precision : std::uint32_t { fp64 = BB_FP64, mixed = BB_MIXED, fp32 = BB_FP32 };

inline constexpr std::array<std::string_view, 3> kPrecisionNames{"fp64", "mixed", "fp32"};

inline std::optional<Precision> precision_named(std::string_view name) {
  const auto* const found = std::find(kPrecisionNames.begin(), kPrecisionNames.end(), name);
  if (found == kPrecisionNames.end()) return std::nullopt;
  return static_cast<Precision>(found - kPrecisionNames.begin());
}

inline std::string_view name_of(Precision precision) {
  return kPrecisionNames.at(static_cast<std::size_t>(precision));
}

}  // namespace braggbench
