// The order of the steps that learn the spots' shapes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "ports/common/algorithms/integration/profiles.hpp"
#include "ports/common/interface/device_vector.hpp"

namespace braggbench::ports {

struct LearnedShapes {
  const std::uint32_t* cells;  // by prediction
  const CellShape* shapes;     // by cell
};

template <class Device>
class ShapeLearner {
 public:
  explicit ShapeLearner(bb_context& context) : context_(context) {}

  void load(const bb_integration& problem) {
    problem_ = &problem;
    cells_.resize(problem.prediction_count);
  }

  // For the lattices of the predictions [first, end), of which there is at least one.
  void start(const FrameGeometry& geometry, const bb_prediction* on_device, std::uint32_t first,
             std::uint32_t end) {
    const Neighbourhoods lattices = lay_out(first, end);
    const PlacedPredictions placed{
        lattices, geometry, on_device, first,
        filled(device_, spans_, std::size_t{2} * lattices.lattice_count, std::uint64_t{0})};
    device_.each(end - first, SpanLattices<typename Device::Intrinsics>{placed});
    device_.each(end - first, AssignCells{placed, cells_.data()});
    stacks_ = {lattices, filled(device_, cell_bins_, cell_count() * kBinsInCell, Bin{}),
               ring_bins_.resize(ring_count() * kBinsInCell),
               filled(device_, tallies_, cell_count(), Tally{}),
               filled(device_, spacings_, ring_count() * (kUncrowded + 1), std::uint64_t{0})};
  }

  // Their territories must be found.
  void add(const ActivePredictions& active, std::size_t window_count) {
    constexpr std::uint32_t kMostFramesLearned = 128;
    const bb_spot_finding& search = *problem_->spot_finding;
    const std::uint32_t frame_stride =
        search.frames->is_sweep != 0 ? 1 + (search.frames->frame_count - 1) / kMostFramesLearned
                                     : 1;
    const CellLists lists{windows_.resize(window_count),
                          filled(device_, heads_, cell_count(), kNone)};
    device_.each_team(window_count, PrepareWindows{active, stacks_, lists, cells_.data(),
                                                   frame_stride, search.gain});
    device_.each(cell_count() * StackWindows::kInCell,
                 StackWindows{stacks_, lists, active.territories});
  }

  LearnedShapes finish() {
    const std::size_t fits = std::size_t{kOrientations} * totals_.first_pool;
    device_.each(std::size_t{stacks_.lattice_count} * kBinsInCell, SumRings{stacks_});
    if (fits > 0) device_.each_team(fits, FitProfiles{stacks_, profiles_.resize(fits)});
    device_.each(cell_count(),
                 ChooseShapes{stacks_, profiles_.data(), shapes_.resize(cell_count())});
    return {cells_.data(), shapes_.data()};
  }

 private:
  [[nodiscard]] std::size_t ring_count() const { return totals_.first_ring; }
  [[nodiscard]] std::size_t cell_count() const { return totals_.first_cell; }

  Neighbourhoods lay_out(std::uint32_t first, std::uint32_t end) {
    const bb_prediction* predictions = problem_->predictions;
    const auto [least, most] = std::minmax_element(
        predictions + first, predictions + end,
        [](const bb_prediction& a, const bb_prediction& b) { return a.lattice < b.lattice; });
    std::vector<std::uint32_t> counts(most->lattice - least->lattice + 1);
    for (const bb_prediction* p = predictions + first; p != predictions + end; ++p)
      counts[p->lattice - least->lattice] += p->first_frame < p->end_frame ? 1 : 0;

    std::vector<LatticeCells> lattices;
    totals_ = {};
    for (const std::uint32_t count : counts) {
      LatticeCells& lattice = lattices.emplace_back(totals_);
      lattice.divide(count);
      totals_.first_ring += lattice.rings;
      totals_.first_cell += lattice.cells();
      totals_.first_pool += lattice.pools_before(LatticeCells::kLevels);
    }
    layout_.clear();
    return {layout_.place(std::move(lattices)), least->lattice,
            static_cast<std::uint32_t>(counts.size())};
  }

  bb_context& context_;
  Device device_{context_};
  const bb_integration* problem_ = nullptr;
  DeviceArrays layout_{context_};
  LatticeCells totals_{};  // where one more lattice would start
  Stacks stacks_{};

  DeviceVector<std::uint64_t> spans_{context_};
  DeviceVector<std::uint32_t> cells_{context_};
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
