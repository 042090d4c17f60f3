// A problem as HDF5, alone or with what a program made of it. docs/files.md gives the format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "validate/problem.hpp"

namespace braggbench {

// As doubles, which hold the values of every element type.
struct StoredOutputs {
  std::vector<std::vector<double>> values;
  bool is_float32 = false;
};

struct ProblemLabel {
  std::string kernel;
  std::vector<std::string> suites;  // of its case, which decide the limit on the L2 error
  // Of a reproducer: PORT:VARIANT, and its precision class. Otherwise empty.
  std::string target;
  std::string precision;
};

// The label's kernel is taken from the problem.
std::string encode_problem(const Problem& problem, const ProblemLabel& label,
                           const StoredOutputs& outputs = {});

ProblemLabel read_problem_label(const std::filesystem::path& path);
SharedProblem read_problem(const std::filesystem::path& path);

// /outputs/0, /outputs/1, ... of any HDF5 file; nothing if it has no such group.
std::optional<StoredOutputs> read_outputs(const std::filesystem::path& path);
StoredOutputs read_one_output(const std::filesystem::path& path, const std::string& dataset);

}  // namespace braggbench
