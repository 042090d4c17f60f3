#include "api/captures/lattice_finder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/captures/cell_choice.hpp"
#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/lattices/bravais.hpp"
#include "experiment/lattices/cell_search.hpp"
#include "experiment/lattices/lattice_problem.hpp"
#include "experiment/rules.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

constexpr std::uint32_t kUsualLatticesOfStill = 3;
constexpr std::uint32_t kUsualLatticesOfSweep = 1;

// With its orientation known, far less evidence shows that a lattice is on a sweep too.
bool explains(const Matrix3d& primitive_A, const expt::Spotted& sweep) {
  constexpr double kLeastEvidence = 10;
  const reference::Lattice lattice(reference::reduced(primitive_A));
  const double tolerance = usual_tolerance_per_A(lattice.basis_A());
  std::size_t indexed = 0;
  for (const expt::Spot& spot : sweep.spots)
    indexed +=
        lattice.is_within(expt::Sighting(sweep.capture.experiment, spot).spot_per_A, tolerance) ? 1
                                                                                                : 0;
  return 10 * indexed > sweep.spots.size() &&
         reference::evidence(indexed, sweep.spots.size(),
                             reference::chance_of_indexing(primitive_A, tolerance)) >
             kLeastEvidence;
}

// The S for which cell S is most like the lattices of a trial. It needs three, or is 1.
Matrix3d median_stretch(const Matrix3d& reduced_cell_A, const CellTrial& trial) {
  std::array<std::vector<double>, 9> squares;
  for (const std::vector<CellAxes>& lattices : trial.lattices) {
    if (lattices.empty()) continue;
    const Matrix3d deformation = reduced_cell_A.inverse() * matrix_of(lattices.front());
    const Matrix3d square = deformation * deformation.transpose();
    for (int n = 0; n < square.size(); ++n) squares.at(n).push_back(square(n));
  }
  if (squares[0].size() < 3) return Matrix3d::Identity();
  Matrix3d median;
  for (int n = 0; n < median.size(); ++n) median(n) = shadows::quantile_of(squares.at(n), 0.5);
  return median.llt().matrixL();
}

// The lattices stand, since the spots that only the larger cell explains may just be too weak.
void warn_if_too_large(const CellTrial& trial, const std::vector<expt::CaptureGroup>& groups,
                       const Log& log) {
  std::vector<double> ratios;
  for (std::size_t n = 0; n < groups.size(); ++n) {
    if (trial.lattices[n].empty()) continue;
    const Matrix3d cell_A = matrix_of(trial.lattices[n].front());
    ratios.push_back(std::abs(cell_A.determinant() /
                              primitive_cell(cell_A, vectors_of(groups[n])).determinant()));
  }
  if (const double ratio = ratios.empty() ? 1 : shadows::quantile_of(ratios, 0.25); ratio > 1.5)
    tell(log, fmt::format("warning: a cell of 1/{:.0f} the volume explains the spots; check "
                          "--cell, and the centring of --space-group",
                          ratio));
}

// Whether a rival has most of its spots, and more evidence.
bool is_part_of_any(const Matrix3d& primitive_A, std::span<const CellAxes> rivals_A,
                    const expt::CaptureGroup& group) {
  const reference::Spots spots = vectors_of(group);
  const reference::Lattice own(reference::reduced(primitive_A));
  const reference::Spots own_spots = own.spots_within(spots, usual_tolerance_per_A(own.basis_A()));
  return std::ranges::any_of(rivals_A, [&](const CellAxes& axes_A) {
    const reference::Lattice rival(matrix_of(axes_A));
    return 2 * rival.spots_within(own_spots, usual_tolerance_per_A(rival.basis_A())).size() >
               own_spots.size() &&
           best_evidence(rival.basis_A(), spots) > best_evidence(own.basis_A(), spots);
  });
}

}  // namespace

LatticeFinder::LatticeFinder(const CrystalOptions& options) : options_(options) {
  require_positive(options.max_cell_A, "max_cell_A");
  insist(
      options.max_lattices.value_or(1) >= 1 && options.max_lattices.value_or(1) <= BB_MOST_LATTICES,
      "max_lattices must be from 1 to 8");
  if (!options.space_group.empty())
    symmetry_ =
        CrystalSymmetry::named(options.space_group, options.cell ? &*options.cell : nullptr);
  if (!options.cell) return;
  const Matrix3d given_A = cell_from(*options.cell);
  cell_A_ = symmetry_.symmetrised(given_A);
  constexpr double kMostStrainOfGivenCell = 0.02;
  if (reference::strain_of(given_A, *cell_A_) > kMostStrainOfGivenCell)
    reject("the cell {:g} does not have the symmetry of {}", fmt::join(*options.cell, " "),
           symmetry_.name());
  Indexing problem = lattice_problem(symmetry_.to_primitive() * *cell_A_, 1);
  add_frame(problem, {});
  require_valid(problem);
}

void LatticeFinder::learn_cell(Crew& crew, const SpotSource& spotted) {
  constexpr std::size_t kSampleSize = 16;
  constexpr std::size_t kLeastSpots = 20;
  constexpr int kMostSamples = 4;
  const bool is_given = cell_A_.has_value();
  // Sweeps have spots enough to be checked as they are indexed.
  const auto wanted = [&](std::size_t number, Crew::Worker& worker) {
    return is_given && crew.captures().is_sweep(number) ? std::nullopt : spotted(number, worker);
  };
  constexpr std::size_t kMostSearchedToCheck = 256;
  const std::size_t total =
      std::min(crew.captures().size(), is_given ? kMostSearchedToCheck : SIZE_MAX);
  std::size_t next = 0;
  for (int tried = 0; tried < kMostSamples && next < total; ++tried) {
    std::vector<expt::Spotted> sample;
    for (; sample.size() < kSampleSize && next < total; next += kSampleSize) {
      std::vector<std::optional<expt::Spotted>> found(std::min(kSampleSize, total - next));
      crew.each(found.size(),
                [&](std::size_t n, Crew::Worker& worker) { found[n] = wanted(next + n, worker); });
      for (std::optional<expt::Spotted>& one : found) {
        if (one && (one->capture.experiment.scan || one->spots.size() >= kLeastSpots))
          sample.push_back(std::move(*one));
      }
    }
    learn_from(*crew.leader().port, sample, crew.log());
    if (cell_A_) return;
  }
}

void LatticeFinder::learn_from(const WorkingPort& port, std::vector<expt::Spotted>& sample,
                               const Log& log) {
  if (!cell_A_) return learn_cell_from(port, sample, log);
  std::erase_if(sample,
                [](const expt::Spotted& one) { return one.capture.experiment.scan.has_value(); });
  check_cell_on(port, sample, log);
}

void LatticeFinder::check_cell_on(const WorkingPort& port, std::vector<expt::Spotted>& stills,
                                  const Log& log) {
  if (stills.empty()) return;
  const std::vector<expt::CaptureGroup> groups = groups_of(stills);
  const Matrix3d primitive_A = symmetry_.to_primitive() * cell_A_.value();
  const CellTrial given = try_cell(port, primitive_A, groups, 1);
  // A wrong cell can explain two thirds of a still's spots.
  const bool is_in_doubt = 10 * given.explained_spots < 9 * given.spots;
  std::vector<expt::Spotted> copies = stills;
  const std::optional<ChosenCell> chosen =
      is_in_doubt ? choose_cell(port, copies, options_.max_cell_A, log) : std::nullopt;
  constexpr double kStrainOfSameCell = 0.03;
  const bool differs =
      chosen &&
      !reference::matched(chosen->niggli_A, reference::reduced(primitive_A), kStrainOfSameCell);
  if (differs &&
      try_cell(port, chosen->niggli_A, groups_of(copies), 1).evidence > 1.5 * given.evidence) {
    rival_A_ = chosen->niggli_A;
    shift_of_stills_mm_ = chosen->detector_shift_mm;
    const BravaisProposal& best =
        *std::ranges::find_if(chosen->proposals, &BravaisProposal::is_best);
    tell(log,
         fmt::format("warning: the first stills show another cell than the given one: {} {:.2f}",
                     best.lattice, fmt::join(best.cell, ",")));
  } else {
    warn_if_too_large(given, groups, log);
    shift_of_stills_mm_ = best_detector_shift_mm(port, primitive_A, groups, log);
    // A search finds a cell less surely the further off it starts.
    constexpr double kStrainWorthMending = 0.015;
    const Matrix3d strained_A = *cell_A_ * median_stretch(reference::reduced(primitive_A), given);
    if (shift_of_stills_mm_.isZero(0) &&
        reference::strain_of(strained_A, *cell_A_) > kStrainWorthMending)
      cell_A_ = symmetry_.symmetrised(strained_A);
  }
  tell_of_shift(log, shift_of_stills_mm_);
}

void LatticeFinder::learn_cell_from(const WorkingPort& port, std::vector<expt::Spotted>& sample,
                                    const Log& log) {
  const std::optional<ChosenCell> chosen = choose_cell(port, sample, options_.max_cell_A, log);
  if (!chosen) return;
  proposals_ = chosen->proposals;
  if (std::ranges::none_of(
          sample, [](const expt::Spotted& one) { return one.capture.experiment.scan.has_value(); }))
    tell_of_shift(log, shift_of_stills_mm_ = chosen->detector_shift_mm);
  cell_A_ = options_.space_group.empty() ? chosen->niggli_A : cell_for(symmetry_, chosen->niggli_A);
  if (cell_A_) return;
  reject("the spots show the reduced cell {:.2f}, which cannot have the symmetry of {}",
         fmt::join(parameters_of(chosen->niggli_A), " "), symmetry_.name());
}

std::vector<std::vector<Matrix3d>> LatticeFinder::search(const WorkingPort& port,
                                                         std::span<const expt::CaptureGroup> groups,
                                                         std::uint32_t usual_count) const {
  std::vector<std::vector<Matrix3d>> lattices_A(groups.size());
  if (!cell_A_ || groups.empty()) return lattices_A;
  Indexing problem = lattice_problem(symmetry_.to_primitive() * *cell_A_,
                                     options_.max_lattices.value_or(usual_count));
  for (const expt::CaptureGroup& group : groups) add_spots(problem, group);
  const Matrix3d from_reduced = (*cell_A_ * matrix_of(problem.cell_A).inverse()).array().rint();
  const std::vector<std::vector<CellAxes>> found = find_lattices(port, problem);
  for (std::size_t n = 0; n < groups.size(); ++n) {
    for (const CellAxes& axes_A : found[n])
      lattices_A[n].emplace_back(from_reduced * matrix_of(axes_A));
  }
  return lattices_A;
}

void LatticeFinder::index_stills(const WorkingPort& port, const expt::CaptureGroup& stills,
                                 std::size_t threads) const {
  std::vector<expt::CaptureGroup> groups;
  for (expt::Spotted* still : stills) {
    shift_detector(still->capture, shift_of_stills_mm_);
    groups.push_back({still});
  }
  const std::vector<std::vector<Matrix3d>> found = search(port, groups, kUsualLatticesOfStill);
  const CellTrial rivals = rival_A_ && !groups.empty()
                               ? try_cell(port, *rival_A_, groups, kUsualLatticesOfStill)
                               : CellTrial();
  const auto refine = [&](std::uint64_t n, std::size_t /*worker*/) {
    for (const Matrix3d& direct_A : found[n]) {
      if (!rival_A_ ||
          !is_part_of_any(symmetry_.to_primitive() * direct_A, rivals.lattices[n], groups[n]))
        expt::add_refined_lattice(groups[n], direct_A, symmetry_);
    }
  };
  in_parallel(groups.size(), 1, refine, threads);
}

void LatticeFinder::index_sweeps(const WorkingPort& port, expt::CaptureGroup sweeps,
                                 const Log& log) const {
  if (!cell_A_ || sweeps.empty()) return;
  const Matrix3d primitive_A = symmetry_.to_primitive() * *cell_A_;
  if (!try_cell(port, primitive_A, {&sweeps, 1}, 1).explains_most()) {
    const Vector3d shift_mm = best_detector_shift_mm(port, primitive_A, {&sweeps, 1}, log);
    tell_of_shift(log, shift_mm);
    for (expt::Spotted* sweep : sweeps) shift_detector(sweep->capture, shift_mm);
  }
  while (!sweeps.empty()) {
    // The spots of several crystals may hide one another, so the first sweep is also tried alone.
    std::vector<expt::CaptureGroup> tried{sweeps};
    if (sweeps.size() > 1) tried.push_back({sweeps.front()});
    expt::CaptureGroup members;
    for (const std::vector<Matrix3d>& found : search(port, tried, kUsualLatticesOfSweep)) {
      if (found.empty() || !members.empty()) continue;
      std::ranges::copy_if(sweeps, std::back_inserter(members), [&](const expt::Spotted* sweep) {
        return sweeps.size() == 1 || explains(symmetry_.to_primitive() * found[0], *sweep);
      });
      for (const Matrix3d& direct_A : found) {
        if (!members.empty()) expt::add_refined_lattice(members, direct_A, symmetry_);
      }
    }
    if (members.empty()) members = {sweeps.front()};
    std::erase_if(sweeps,
                  [&](expt::Spotted* sweep) { return std::ranges::count(members, sweep) > 0; });
    for (expt::Spotted* member : members)
      std::erase_if(member->lattices,
                    [](const expt::FoundLattice& one) { return one.spots.empty(); });
  }
}

void add_lattices(std::size_t capture, const expt::Spotted& spotted,
                  std::vector<IndexedLattice>& to) {
  for (const expt::FoundLattice& lattice : spotted.lattices) {
    const Matrix3d& direct_A = lattice.crystal.direct_A;
    to.push_back({capture, std::bit_cast<std::array<double, 9>>(axes_of(direct_A)),
                  parameters_of(direct_A), lattice.spots.size(), spotted.spots.size(),
                  lattice.rmsd_px()});
  }
}

}  // namespace braggbench
