// What the reference makes of an integration case.
#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "model/integration.hpp"
#include "reference/integration.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {

inline std::vector<bb_reflection> reference_reflections(const Case& source) {
  const SharedProblem built = build_case(source).problem;
  const bb_integration& problem = built->view_as<Integration>();
  const auto members = reference::integrate(problem, reference::kFp64);
  std::vector<double> values;
  values.reserve(members.size());
  for (const auto& member : members) values.push_back(member.value);
  std::vector<bb_reflection> rows(problem.prediction_count);
  std::memcpy(rows.data(), values.data(), rows.size() * sizeof(bb_reflection));
  return rows;
}

}  // namespace braggbench::test
