#include "api/captures/lattice_finder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/captures/cell_choice.hpp"
#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/lattices/bravais.hpp"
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
  const std::size_t total = crew.captures().size();
  std::size_t next = 0;
  for (int tried = 0; !cell_A_ && tried < kMostSamples && next < total; ++tried) {
    std::vector<expt::Spotted> sample;
    for (; sample.size() < kSampleSize && next < total; next += kSampleSize) {
      std::vector<std::optional<expt::Spotted>> found(std::min(kSampleSize, total - next));
      crew.each(found.size(),
                [&](std::size_t n, Crew::Worker& worker) { found[n] = spotted(next + n, worker); });
      for (std::optional<expt::Spotted>& one : found) {
        if (one && (one->capture.experiment.scan || one->spots.size() >= kLeastSpots))
          sample.push_back(std::move(*one));
      }
    }
    learn_cell_from(*crew.leader().port, sample, crew.log());
  }
}

void LatticeFinder::learn_cell_from(const WorkingPort& port, std::vector<expt::Spotted>& sample,
                                    const Log& log) {
  const std::optional<ChosenCell> chosen = choose_cell(port, sample, options_.max_cell_A, log);
  if (!chosen) return;
  proposals_ = chosen->proposals;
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
  for (expt::Spotted* still : stills) groups.push_back({still});
  const std::vector<std::vector<Matrix3d>> found = search(port, groups, kUsualLatticesOfStill);
  const auto refine = [&](std::uint64_t n, std::size_t /*worker*/) {
    for (const Matrix3d& direct_A : found[n])
      expt::add_refined_lattice(groups[n], direct_A, symmetry_);
  };
  in_parallel(groups.size(), 1, refine, threads);
}

void LatticeFinder::index_sweeps(const WorkingPort& port, expt::CaptureGroup sweeps) const {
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
