#include "reports/verdict_matrix.hpp"

#include <algorithm>

#include "reports/text.hpp"

namespace braggbench {
namespace {

void add_once(std::vector<std::string>& list, const std::string& word) {
  if (std::find(list.begin(), list.end(), word) == list.end()) list.push_back(word);
}

}  // namespace

const Result* VerdictMatrix::at(const std::string& case_name, const std::string& target) const {
  const auto cell = cells.find({case_name, target});
  return cell == cells.end() ? nullptr : cell->second;
}

std::vector<VerdictMatrix> verdict_matrices(const Run& run) {
  std::vector<VerdictMatrix> matrices;
  for (const Result& result : run.results) {
    auto matrix = std::find_if(matrices.begin(), matrices.end(), [&](const VerdictMatrix& known) {
      return known.kernel == result.kernel;
    });
    if (matrix == matrices.end()) matrix = matrices.insert(matrix, {result.kernel, {}, {}, {}});
    const std::string target = target_name(result);
    add_once(matrix->cases, result.case_name);
    add_once(matrix->targets, target);
    // Of two cases with one name, a pass must not hide a failure.
    const Result*& cell = matrix->cells[{result.case_name, target}];
    if (cell == nullptr || !is_failure(cell->verdict.status)) cell = &result;
  }
  return matrices;
}

Status outcome_of(const Run& run) {
  if (run.fails_the_gate()) return Status::fail;
  return run.count(Status::pass) > 0 ? Status::pass : Status::unavailable;
}

}  // namespace braggbench
