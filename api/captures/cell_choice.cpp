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

// Strongest first.
reference::Spots vectors_of(const CaptureGroup& group) {
  std::multimap<double, Vector3d, std::greater<>> by_counts;
  for (const expt::Spotted* member : group) {
    for (const expt::Spot& spot : member->spots)
      by_counts.emplace(spot.counts, expt::Sighting(member->capture.experiment, spot).spot_per_A);
  }
  reference::Spots vectors;
  // A few are lost to thinning.
  for (const auto& [counts, vector] : by_counts) {
    if (vectors.size() < std::size_t{2} * BB_MOST_SPOTS_OF_FRAME) vectors.push_back(vector);
  }
  return vectors;
}

// Each still, and all sweeps together.
std::vector<CaptureGroup> groups_of(std::vector<expt::Spotted>& sample) {
  std::vector<CaptureGroup> groups(1);
  for (expt::Spotted& one : sample) {
    if (one.capture.experiment.scan) {
      groups.front().push_back(&one);
    } else {
      groups.push_back({&one});
    }
  }
  if (groups.front().empty()) groups.erase(groups.begin());
  return groups;
}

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

// For each group, one lattice or none.
std::vector<std::vector<CellAxes>> lattices_with(const WorkingPort& port, const Matrix3d& cell_A,
                                                 const std::vector<CaptureGroup>& groups) {
  Indexing problem = lattice_problem(cell_A, 1);
  for (const CaptureGroup& group : groups) add_spots(problem, group);
  return find_lattices(port, problem);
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

void add_spots(Indexing& problem, const CaptureGroup& group) {
  const double reach_per_A =
      limits::kSpotIndex / matrix_of(problem.cell_A).rowwise().norm().maxCoeff();
  reference::Spots spots = thinned(vectors_of(group), 1.5 * problem.tolerance_per_A);
  std::erase_if(spots, [&](const Vector3d& spot) { return !(spot.norm() < reach_per_A); });
  spots.resize(std::min<std::size_t>(spots.size(), BB_MOST_SPOTS_OF_FRAME));
  add_frame(problem, spots);
}

std::optional<ChosenCell> choose_cell(const WorkingPort& port, std::vector<expt::Spotted>& sample,
                                      std::optional<double> longest_axis_A, const Log& log) {
  const std::vector<CaptureGroup> groups = groups_of(sample);
  std::vector<std::vector<CellAxes>> best;
  double most_evidence = 0;
  for (const Matrix3d& cell_A : candidate_cells(groups, longest_axis_A, log)) {
    const std::vector<std::vector<CellAxes>> found = lattices_with(port, cell_A, groups);
    double evidence = 0;
    for (std::size_t n = 0; n < groups.size(); ++n) {
      if (!found[n].empty())
        evidence += best_evidence(matrix_of(found[n][0]), vectors_of(groups[n]));
    }
    if (evidence <= most_evidence) continue;
    most_evidence = evidence;
    best = found;
  }
  std::vector<CaptureGroup> indexed;
  for (std::size_t n = 0; n < best.size(); ++n) {
    if (!best[n].empty() &&
        expt::add_refined_lattice(groups[n], matrix_of(best[n][0]), CrystalSymmetry()))
      indexed.push_back(groups[n]);
  }
  if (indexed.empty()) return {};
  const Matrix3d median_A = median_cell_A(indexed);
  const Matrix3d niggli_A = niggli_reduced(median_A);
  return {
      {niggli_A, proposals_for(niggli_A, (niggli_A * median_A.inverse()).array().rint(), indexed)}};
}

}  // namespace braggbench
