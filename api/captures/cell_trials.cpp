#include "api/captures/cell_trials.hpp"

#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/lattices/cell_search.hpp"
#include "experiment/lattices/lattice_problem.hpp"
#include "support/limits.hpp"

namespace braggbench {

using expt::CaptureGroup;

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

void add_spots(Indexing& problem, const CaptureGroup& group) {
  const double reach_per_A =
      limits::kSpotIndex / matrix_of(problem.cell_A).rowwise().norm().maxCoeff();
  reference::Spots spots = thinned(vectors_of(group), 1.5 * problem.tolerance_per_A);
  std::erase_if(spots, [&](const Vector3d& spot) { return !(spot.norm() < reach_per_A); });
  spots.resize(std::min<std::size_t>(spots.size(), BB_MOST_SPOTS_OF_FRAME));
  add_frame(problem, spots);
}

CellTrial try_cell(const WorkingPort& port, const Matrix3d& cell_A,
                   std::span<const CaptureGroup> groups, std::uint32_t max_lattices) {
  Indexing problem = lattice_problem(cell_A, max_lattices);
  for (const CaptureGroup& group : groups) add_spots(problem, group);
  CellTrial trial{find_lattices(port, problem)};
  for (std::size_t n = 0; n < groups.size(); ++n) {
    const reference::Spots spots = vectors_of(groups[n]);
    std::vector<reference::Lattice> lattices;
    for (const CellAxes& axes_A : trial.lattices[n]) lattices.emplace_back(matrix_of(axes_A));
    if (!lattices.empty()) trial.evidence += best_evidence(lattices.front().basis_A(), spots);
    trial.spots += spots.size();
    trial.explained_spots +=
        spots.size() - reference::spots_left(spots, lattices, problem.tolerance_per_A / 2).size();
  }
  return trial;
}

// The fewer spots the cell explains, the further the first grid reaches: at most past the next
// node. Two finer ones follow its best point.
Vector3d best_detector_shift_mm(const WorkingPort& port, const Matrix3d& cell_A,
                                std::span<const CaptureGroup> groups, const Log& log) {
  constexpr std::size_t kMostGroups = 3;
  groups = groups.first(std::min(groups.size(), kMostGroups));
  const auto trial_at = [&](const Vector3d& shift_mm) {
    stop_if_cancelled(log);
    std::vector<expt::Spotted> moved;
    for (const CaptureGroup& group : groups) {
      for (const expt::Spotted* member : group)
        shift_detector(
            moved.emplace_back(expt::Spotted{member->capture, {}, member->spots}).capture,
            shift_mm);
    }
    return try_cell(port, cell_A, groups_of(moved), 1);
  };
  const expt::Experiment& experiment = groups.front().front()->capture.experiment;
  const Vector3d& s0_per_A = experiment.beam.s0_per_A;
  const expt::Panel& panel = experiment.detector->panels().front();
  const double distance_mm =
      std::abs(panel.origin_mm.dot(panel.fast.cross(panel.slow).normalized()));
  const Vector3d across = s0_per_A.unitOrthogonal();
  const Vector3d up = s0_per_A.normalized().cross(across);
  double step_mm =
      1.5 * usual_tolerance_per_A(reference::reduced(cell_A)) * distance_mm / s0_per_A.norm();
  double step_along_mm = 0.02 * distance_mm;

  Vector3d best_mm = Vector3d::Zero();
  const CellTrial unmoved = trial_at(best_mm);
  CellTrial best = unmoved;
  const int first_reach = unmoved.explains_most()                           ? 1
                          : 5 * unmoved.explained_spots > 2 * unmoved.spots ? 3
                                                                            : 7;
  // So many trials would otherwise find a shift that suits noise.
  const double least_evidence = 1.5 * unmoved.evidence + 2 * BB_LEAST_EVIDENCE;
  for (const int reach : {first_reach, 1, 1}) {
    std::vector<Vector3d> trials_mm;
    for (int x = -reach; x <= reach; ++x) {
      for (int y = -reach; y <= reach; ++y) {
        if ((x != 0 || y != 0) && x * x + y * y <= reach * reach + 1)
          trials_mm.emplace_back(best_mm + step_mm * (x * across + y * up));
      }
      // Stills can hardly tell the distance from the size of the cell.
      if (x != 0 && experiment.scan)
        trials_mm.emplace_back(best_mm + x * step_along_mm * s0_per_A.normalized());
    }
    for (const Vector3d& shift_mm : trials_mm) {
      if (CellTrial trial = trial_at(shift_mm); trial.evidence > best.evidence) {
        best = std::move(trial);
        best_mm = shift_mm;
      }
    }
    step_mm /= 2.5;
    step_along_mm /= 2.5;
  }
  // At a wrong place a cell can fit some planes of its lattice, but not a half of the spots.
  return best.evidence > least_evidence && 2 * best.explained_spots > best.spots ? best_mm
                                                                                 : Vector3d::Zero();
}

void shift_detector(expt::Capture& capture, const Vector3d& shift_mm) {
  if (shift_mm.isZero(0)) return;
  expt::Json detector = capture.entry["detector"];
  expt::move_tile(detector, expt::tiles_at(detector, 0).front(),
                  expt::motion_of(shift_mm, Vector3d::Zero(), Vector3d::Zero()));
  capture.entry.set("detector", std::move(detector));
  capture.experiment = expt::experiment_of(capture.entry, capture.experiment.images[0].file);
}

void tell_of_shift(const Log& log, const Vector3d& shift_mm) {
  if (shift_mm.isZero(0)) return;
  tell(log, fmt::format("warning: the spots show the detector elsewhere, so it is moved by "
                        "({:.2f}, {:.2f}, {:.2f}) mm",
                        shift_mm.x(), shift_mm.y(), shift_mm.z()));
}

}  // namespace braggbench
