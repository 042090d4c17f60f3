// The entries of a result file, so that few tests need to compile a JSON parser.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace braggbench::test {

struct ResultEntry {
  std::string case_name;
  std::string port;
  std::string variant;
  std::string status;
  std::string reason;
  std::string input_hash;
  std::size_t kernel_samples = 0;
  std::size_t end_to_end_samples = 0;
  std::size_t process_samples = 0;

  [[nodiscard]] bool is_timed() const {
    return kernel_samples + end_to_end_samples + process_samples > 0;
  }
};

std::vector<ResultEntry> entries_of(const std::string& result_json);

}  // namespace braggbench::test
