// The problem that a case describes, for each kernel.
#pragma once

#include <memory>
#include <optional>

#include "datasets/case_file.hpp"
#include "support/input_error.hpp"
#include "experiment/nanobragg/recipe.hpp"
#include "model/problem.hpp"

namespace braggbench {

// Names the case's file in whatever `build` refuses.
template <class Build>
auto for_case(const Case& source, Build build) {
  try {
    return build();
  } catch (const MissingData&) {
    throw;
  } catch (const InputError& error) {
    reject("{}: {}", source.file.path().string(), error.what());
  }
}

// `model`, if given, replaces the case's own.
using ProblemBuilder = std::unique_ptr<Problem> (*)(const Case& source, std::optional<Model> model,
                                                    InputContext& context);

std::unique_ptr<Problem> simulation_problem(const Case& source, std::optional<Model> model,
                                            InputContext& context);
std::unique_ptr<Problem> background_problem(const Case& source, std::optional<Model> model,
                                            InputContext& context);
std::unique_ptr<Problem> noise_problem(const Case& source, std::optional<Model> model,
                                       InputContext& context);
std::unique_ptr<Problem> direct_sum_problem(const Case& source, std::optional<Model> model,
                                            InputContext& context);

}  // namespace braggbench
