// What building a problem reads, and what it has to say about that.
#pragma once

#include <complex>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "support/files.hpp"

namespace braggbench {

struct DirectSum;

class InputContext {
 public:
  // `data_origin` says where the files named "data:..." can be had.
  explicit InputContext(std::string data_origin = {}) : data_origin_(std::move(data_origin)) {}

  // "data:NAME" is NAME in the folder BRAGGBENCH_DATA, and "conformance:NAME" likewise.
  [[nodiscard]] std::filesystem::path resolve(const std::string& name) const;
  InputFile read(const std::string& name);
  // For input that does not pass through `read`.
  void add_content(std::string_view bytes) { hashes_ += hash_of(bytes); }
  // Throws MissingData, which adds the origin to `what`.
  [[noreturn]] void report_missing(const std::string& what) const;

  template <class... Arguments>
  void warn(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    add_warning(fmt::format(message, std::forward<Arguments>(arguments)...));
  }

  // What a working command tells its user, though nothing is in doubt.
  void note(std::string text) { notes_.push_back(std::move(text)); }

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  // The hashes of all files read, in order.
  [[nodiscard]] const std::string& content_hashes() const { return hashes_; }

  // Set by callers that can run a port, for simulations that start from a model.
  std::function<std::vector<std::complex<double>>(const DirectSum&)> solve_direct_sum;

 private:
  void add_warning(std::string warning);

  std::string data_origin_;
  std::vector<std::string> warnings_;
  std::vector<std::string> notes_;
  std::string hashes_;
};

// Whether a name starts with "data:" or "conformance:".
bool is_outside_data(const std::string& name);

// A file name as written in a file that lies in `folder`.
std::string relative_to(const std::filesystem::path& folder, const std::string& name);

}  // namespace braggbench
