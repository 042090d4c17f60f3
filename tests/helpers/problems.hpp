// Builds problems from nanoBragg's flags, and solves them in the test's own process.
#pragma once

#include <string_view>
#include <vector>

#include "experiment/nanobragg/exposure.hpp"
#include "runtime/working_port.hpp"
#include "validate/cases.hpp"
#include "validate/judge.hpp"

namespace braggbench::test {

// In the physical model. `layers` are as for --background, with blanks between them.
Exposure exposure_from(std::string_view flags, std::string_view layers = "");

inline Simulation simulation_from(std::string_view flags) { return *exposure_from(flags).spots; }

inline std::vector<std::string_view> kernel_names() {
  std::vector<std::string_view> names;
  for (const Kernel& kernel : all_kernels()) names.push_back(kernel.name);
  return names;
}

// An output as doubles, whatever its element type.
std::vector<double> values_of(const OutputView& output);
std::vector<double> download(const PortJob& job, std::uint32_t output, const OutputLayout& layout);

// Uploads, runs and downloads the first output.
std::vector<double> solve(const WorkingPort& port, const Problem& problem);

inline Candidate as_candidate(const std::vector<double>& values,
                              Precision precision = Precision::fp64) {
  return {{{{ElementType::float64, values.size()}, values.data()}}, precision};
}

// A test that has loaded a port cannot fork, so it brings the witness's answer, which it keeps.
Candidate witnessed_by(const std::vector<double>& answer, Candidate candidate);

}  // namespace braggbench::test
