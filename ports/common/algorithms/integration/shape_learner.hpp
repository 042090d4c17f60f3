// The order of the steps that learn the spots' shapes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "ports/common/algorithms/integration/profiles.hpp"
#include "ports/common/algorithms/integration/stacking.hpp"
#include "ports/common/interface/device_vector.hpp"

namespace braggbench::ports {

struct LearnedShapes {
  const Membership* members;  // by prediction
  const CellShape* shapes;    // by cell
};

template <class Device>
class ShapeLearner {
 public:
  explicit ShapeLearner(bb_context& context) : context_(context) {}

  // It makes room for so many windows at once.
  void load(const bb_integration& problem, std::size_t window_count) {
    problem_ = &problem;
    members_.resize(problem.prediction_count);
    windows_.resize(window_count);
    few_lattices_.resize(StartStacks::kMostLatticesCarried);
    static const std::vector<PixelOffset> offsets = stack_offsets();
    if (offsets_ == nullptr) offsets_ = constants_.place(offsets.data(), StackWindows::kOffsets);
  }

  // For the lattices of the predictions [first, end), of which there is at least one.
  void start(const FrameGeometry& geometry, const bb_prediction* on_device, std::uint32_t first,
             std::uint32_t end) {
    const Layout layout = lay_out(first, end);
    const auto lattice_count = static_cast<std::uint32_t>(layout.lattices.size());
    const bool are_few = lattice_count <= StartStacks::kMostLatticesCarried;
    many_lattices_.clear();
    const Neighbourhoods lattices{
        are_few ? few_lattices_.data() : many_lattices_.place(layout.lattices),
        layout.first_lattice, lattice_count};
    stacks_ = {lattices, cell_bins_.resize(cell_count() * kBinsInCell), nullptr,
               tallies_.resize(cell_count()), spacings_.resize(ring_count() * (kUncrowded + 1))};
    StartStacks step{stacks_,
                     spans_.resize(PlacedPredictions::kSpanWords * lattice_count),
                     heads_.resize(cell_count() * CellLists::kInCell),
                     cell_count(),
                     spacings_.size(),
                     are_few ? few_lattices_.data() : nullptr,
                     {}};
    if (are_few) std::copy(layout.lattices.begin(), layout.lattices.end(), step.carried);
    each_short(device_, std::max(cell_bins_.size(), spans_.size()), step);
    are_lists_empty_ = true;

    const PlacedPredictions placed{lattices, geometry, on_device, first, spans_.data()};
    device_.each(end - first, SpanLattices<typename Device::Intrinsics>{placed});
    device_.each(end - first, AssignCells{placed, members_.data()});
  }

  // Their territories must be found.
  void add(const ActivePredictions& active, std::size_t window_count) {
    constexpr std::uint32_t kMostFramesLearned = 128;
    const bb_spot_finding& search = *problem_->spot_finding;
    const std::uint32_t frame_stride =
        search.frames->is_sweep != 0 ? 1 + (search.frames->frame_count - 1) / kMostFramesLearned
                                     : 1;
    if (!std::exchange(are_lists_empty_, false)) filled(device_, heads_, heads_.size(), kNone);
    const CellLists lists{windows_.resize(window_count), heads_.data()};
    device_.each_team(window_count, PrepareWindows{active, stacks_, lists, members_.data(),
                                                   frame_stride, search.gain});
    device_.each_team(cell_count() * StackWindows::kInCell,
                      StackWindows{stacks_, lists, active.territories, offsets_, cell_count()});
  }

  LearnedShapes finish() {
    const std::size_t fits = std::size_t{kOrientations} * totals_.first_pool;
    stacks_.rings = ring_bins_.resize(ring_count() * kBinsInCell);
    device_.each(ring_count() * kBinsInCell, SumSectors{stacks_});
    device_.each(std::size_t{stacks_.lattice_count} * kBinsInCell, SumRings{stacks_});
    if (fits > 0) device_.each_team(fits, FitProfiles{stacks_, profiles_.resize(fits)});
    device_.each(cell_count(),
                 ChooseShapes{stacks_, profiles_.data(), shapes_.resize(cell_count())});
    return {members_.data(), shapes_.data()};
  }

 private:
  [[nodiscard]] std::size_t ring_count() const { return totals_.first_ring; }
  [[nodiscard]] std::size_t cell_count() const { return totals_.first_cell; }

  struct Layout {
    std::uint32_t first_lattice;
    std::vector<LatticeCells> lattices;
  };

  Layout lay_out(std::uint32_t first, std::uint32_t end) {
    // A lattice's predictions mostly come together, so they are counted in runs.
    std::map<std::uint32_t, std::uint32_t> by_lattice;
    const bb_prediction* const past = problem_->predictions + end;
    for (const bb_prediction* p = problem_->predictions + first; p != past;) {
      const std::uint32_t lattice = p->lattice;
      std::uint32_t in_run = 0;
      for (; p != past && p->lattice == lattice; ++p)
        in_run += p->first_frame < p->end_frame ? 1 : 0;
      by_lattice[lattice] += in_run;
    }
    const std::uint32_t least = by_lattice.begin()->first;
    std::vector<std::uint32_t> counts(by_lattice.rbegin()->first - least + 1);
    for (const auto& [lattice, count] : by_lattice) counts[lattice - least] = count;

    std::vector<LatticeCells> lattices;
    totals_ = {};
    for (const std::uint32_t count : counts) {
      LatticeCells& lattice = lattices.emplace_back(totals_);
      lattice.divide(count);
      totals_.first_ring += lattice.rings;
      totals_.first_cell += lattice.cells();
      totals_.first_pool += lattice.pools_before(LatticeCells::kLevels);
    }
    return {least, std::move(lattices)};
  }

  bb_context& context_;
  Device device_{context_};
  const bb_integration* problem_ = nullptr;
  DeviceArrays constants_{context_};
  const PixelOffset* offsets_ = nullptr;
  DeviceArrays many_lattices_{context_};
  LatticeCells totals_{};  // where one more lattice would start
  Stacks stacks_{};
  bool are_lists_empty_ = false;

  DeviceVector<std::uint64_t> spans_{context_};
  DeviceVector<LatticeCells> few_lattices_{context_};
  DeviceVector<Membership> members_{context_};
  DeviceVector<Window> windows_{context_};
  DeviceVector<std::uint32_t> heads_{context_};
  DeviceVector<Bin> cell_bins_{context_};
  DeviceVector<Bin> ring_bins_{context_};
  DeviceVector<Tally> tallies_{context_};
  DeviceVector<std::uint64_t> spacings_{context_};
  DeviceVector<Profile> profiles_{context_};
  DeviceVector<CellShape> shapes_{context_};
};

}  // namespace braggbench::ports
