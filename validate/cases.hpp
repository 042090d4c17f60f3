// Finds a case by its name, and builds its problem.
#pragma once

#include "validate/kernel.hpp"

namespace braggbench {

inline constexpr std::string_view kRandomSuite = "random";

// A random problem is rebuilt from its name, random-KERNEL-SEED-NUMBER.
std::string random_case_name(std::string_view kernel, std::uint64_t seed, std::uint32_t number);

// A random problem, a built-in case, or else a file: TOML, or a problem file in HDF5.
Case find_case(const std::string& name_or_path);

struct BuiltCase {
  SharedProblem problem;
  // Of the case's settings and the files that it reads, but not of its name or description.
  std::string input_hash;
  std::vector<std::string> warnings;
};

// `model`, if given, replaces the case's own.
BuiltCase build_case(const Case& source, std::optional<Model> model = std::nullopt);

}  // namespace braggbench
