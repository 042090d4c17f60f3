// The problems of the cases that map frames, and that transform a map.
#pragma once

#include <memory>
#include <optional>

#include "datasets/case_problems.hpp"

namespace braggbench {

std::unique_ptr<Problem> reciprocal_map_problem(const Case& source, std::optional<Model> model,
                                                InputContext& context);
std::unique_ptr<Problem> fft_problem(const Case& source, std::optional<Model> model,
                                     InputContext& context);

}  // namespace braggbench
