#include "api/captures/cell_choice.hpp"

#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/lattices/bravais.hpp"
#include "experiment/lattices/cell_search.hpp"
#include "experiment/lattices/lattice_problem.hpp"
#include "support/limits.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

using expt::CaptureGroup;

std::vector<Matrix3d> candidate_cells(std::vector<CaptureGroup> groups,
                                      std::optional<double> longest_axis_A, const Log& log) {
  constexpr std::size_t kMostSearches = 8;
  if (!groups.empty() && groups.front().size() > 1) {
    for (expt::Spotted* sweep : CaptureGroup(groups.front())) groups.push_back({sweep});
  }
  std::vector<std::optional<Matrix3d>> found(std::min(groups.size(), kMostSearches));
  in_parallel(found.size(), 1, [&](std::uint64_t n, std::size_t /*worker*/) {
    stop_if_cancelled(log);
    found[n] = search_cell(vectors_of(groups[n]), longest_axis_A);
  });
  std::vector<Matrix3d> cells_A;
  for (const std::optional<Matrix3d>& cell_A : found) {
    if (!cell_A) continue;
    const Vector3d lengths_A = cell_A->rowwise().norm();
    if (lengths_A.minCoeff() > 2 &&
        lengths_A.maxCoeff() < limits::kCellElongation * lengths_A.minCoeff())
      cells_A.push_back(*cell_A);
  }
  return cells_A;
}

// The first, if none has a lattice.
std::pair<std::optional<Matrix3d>, CellTrial> best_candidate(
    const WorkingPort& port, const std::vector<CaptureGroup>& groups,
    std::optional<double> longest_axis_A, const Log& log) {
  std::pair<std::optional<Matrix3d>, CellTrial> best;
  for (const Matrix3d& cell_A : candidate_cells(groups, longest_axis_A, log)) {
    CellTrial trial = try_cell(port, cell_A, groups, 1);
    if (!best.first || trial.evidence > best.second.evidence) best = {cell_A, std::move(trial)};
  }
  return best;
}

// Each parameter's median, since a still can leave a cell far off along the beam.
Matrix3d median_cell_A(const std::vector<CaptureGroup>& indexed) {
  CellParameters medians{};
  for (std::size_t n = 0; n < medians.size(); ++n) {
    std::vector<double> values;
    values.reserve(indexed.size());
    for (const CaptureGroup& group : indexed)
      values.push_back(parameters_of(group[0]->lattices[0].crystal.direct_A).at(n));
    std::ranges::sort(values);
    medians.at(n) = (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
  }
  return cell_from(medians);
}

// The best is the most symmetric whose constraints hardly raise the misses.
std::vector<BravaisProposal> proposals_for(const Matrix3d& niggli_A, const Matrix3d& to_niggli,
                                           const std::vector<CaptureGroup>& indexed) {
  constexpr double kMostRise = 1.3;
  double spots = 0;
  for (const CaptureGroup& group : indexed) {
    for (const expt::Spotted* member : group)
      spots += static_cast<double>(member->lattices[0].spots.size());
  }
  std::vector<BravaisProposal> proposals;
  for (const BravaisSetting& setting : bravais_settings(niggli_A)) {
    const CrystalSymmetry symmetry = CrystalSymmetry::named(setting.space_group);
    double squares = 0;
    for (const CaptureGroup& group : indexed)
      squares += expt::squared_misses_under(group, setting.from_reduced * to_niggli, symmetry);
    proposals.push_back({setting.symbol, setting.space_group,
                         parameters_of(symmetry.symmetrised(setting.from_reduced * niggli_A)),
                         setting.obliquity_deg, std::sqrt(squares / spots)});
  }
  std::ranges::find_if(proposals, [&](const BravaisProposal& one) {
    return !(one.rmsd_px > kMostRise * proposals.back().rmsd_px);
  })->is_best = true;
  return proposals;
}

}  // namespace

std::optional<ChosenCell> choose_cell(const WorkingPort& port, std::vector<expt::Spotted>& sample,
                                      std::optional<double> longest_axis_A, const Log& log) {
  const std::vector<CaptureGroup> groups = groups_of(sample);
  auto [cell_A, trial] = best_candidate(port, groups, longest_axis_A, log);
  if (!cell_A) return {};
  const Vector3d shift_mm = trial.explains_most() && groups[0][0]->capture.experiment.scan
                                ? Vector3d::Zero()
                                : best_detector_shift_mm(port, *cell_A, groups, log);
  if (!shift_mm.isZero(0)) {
    for (expt::Spotted& one : sample) shift_detector(one.capture, shift_mm);
    trial = best_candidate(port, groups, longest_axis_A, log).second;
  }
  const std::vector<std::vector<CellAxes>>& best = trial.lattices;
  std::vector<CaptureGroup> indexed;
  for (std::size_t n = 0; n < best.size(); ++n) {
    if (!best[n].empty() &&
        expt::add_refined_lattice(groups[n], matrix_of(best[n][0]), CrystalSymmetry()))
      indexed.push_back(groups[n]);
  }
  if (indexed.empty()) return {};
  const Matrix3d median_A = median_cell_A(indexed);
  const Matrix3d niggli_A = niggli_reduced(median_A);
  return {{niggli_A,
           proposals_for(niggli_A, (niggli_A * median_A.inverse()).array().rint(), indexed),
           shift_mm}};
}

}  // namespace braggbench
