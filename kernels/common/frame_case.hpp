// The problems of the cases that analyse frames.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "datasets/case_problems.hpp"

namespace braggbench {

std::unique_ptr<Problem> spot_finding_problem(const Case& source, std::optional<Model> model,
                                              InputContext& context);
std::unique_ptr<Problem> integration_problem(const Case& source, std::optional<Model> model,
                                             InputContext& context);

// For each prediction of a generated case, what its frames hold of it on average, in detector
// units.
std::vector<double> true_intensities(const Case& source);

}  // namespace braggbench
