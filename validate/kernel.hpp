// The kernels, as the harness sees them. Each is made from its description in kernels/.
#pragma once

#include "datasets/case_file.hpp"
#include "datasets/draws.hpp"
#include "experiment/nanobragg/recipe.hpp"
#include "validate/problem.hpp"

namespace braggbench {

struct KernelFacts {
  // It orders the kernels and seeds their random problems, so it must never change.
  std::uint32_t number;
  // Whether its header has BB_PART_ flags.
  bool has_named_parts;
  // True if it reads a large input once. That is then evicted from the caches before a timed run.
  bool is_flattered_by_cache;
};

struct Kernel : KernelFacts {
  std::string_view name;
  // `model`, if given, replaces the case's own.
  SharedProblem (*from_case)(const Case& source, std::optional<Model> model, InputContext& context);
  SharedProblem (*draw)(random::Draws& draws);
  SharedProblem (*read)(const hdf5::FieldReader& fields);
  // Moves from the kernel's type in model/.
  SharedProblem (*adopt)(void* data);
  SharedProblem (*copy_of)(const void* c_struct);
  ProblemInputs (*inputs_of)(const void* c_struct);
};

// In the order of their numbers. kernels/registry.cpp defines these.
const std::vector<Kernel>& all_kernels();
const Kernel& kernel_named(std::string_view name);

template <class Data>
SharedProblem problem_from(Data data) {
  return kernel_named(Data::kKernel).adopt(&data);
}

}  // namespace braggbench
