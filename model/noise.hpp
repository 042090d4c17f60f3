// The problem of noise.h, as a value that owns its arrays.
#pragma once

#include <cstdint>
#include <vector>

#include "model/noise.h"
#include "model/problem.hpp"

namespace braggbench {

struct NoiseStream {
  std::uint64_t seed = 0;
  std::uint32_t image = 0;
};

struct Noise {
  using CStruct = bb_noise;
  static constexpr std::string_view kKernel = "noise";

  std::vector<double> means;
  NoiseStream stream;

  [[nodiscard]] bb_noise view() const {
    return {sizeof(bb_noise), {means.data(), nullptr}, means.size(), stream.seed, stream.image};
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    return {{ElementType::uint32, means.size()}};
  }
  [[nodiscard]] NominalWork work() const { return {static_cast<double>(means.size()), "pixels"}; }
};

}  // namespace braggbench
