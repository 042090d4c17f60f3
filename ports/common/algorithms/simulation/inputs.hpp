// An uploaded simulation, and the host's share of each run.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/images/experiment_inputs.hpp"
#include "ports/common/algorithms/simulation/sparse.hpp"
#include "ports/common/interface/device_vector.hpp"

namespace braggbench::ports {

class SimulationInputs {
 public:
  using Problem = bb_simulation;
  static constexpr const char* kKernel = "simulation";

  explicit SimulationInputs(bb_context& context)
      : experiment_(context),
        amplitudes_(context),
        table_list_(context),
        plan_(context),
        lists_(context) {}

  void load(const bb_simulation& problem, std::uint64_t unchanged_parts);
  [[nodiscard]] std::uint64_t output_count() const { return experiment_.detector().pixel_count; }
  [[nodiscard]] PanelExtent extent() const { return experiment_.extent(); }

  // Each computes its tables afresh. They last until the next call.
  SimulationScene plan_baseline();
  TunedSimulation plan_tuned();

  // The tuned plan. If that `is_sparse`, this also makes the image.
  template <class Real, class Device>
  TunedSimulation plan_and_sum_if_sparse(const Device& device, double* image) {
    if (!can_be_sparse()) return plan_tuned();
    // A GPU clears the image while the host plans.
    const LitLists lists = make_lists();
    each_short(device, output_count(), ClearImage{image, lists.tile_count, lists.pixel_count});
    const TunedSimulation tuned = plan_tuned();
    if (tuned.is_sparse) sum_sparse_image<Real>(device, {tuned, lists}, image);
    return tuned;
  }

 private:
  [[nodiscard]] bool can_be_sparse() const;
  LitLists make_lists();
  [[nodiscard]] SimulationScene scene_without_cells() const;

  const bb_simulation* problem_ = nullptr;
  ExperimentInputs experiment_;
  DeviceArrays amplitudes_;
  DeviceArrays table_list_;
  DeviceArrays plan_;
  DeviceVector<std::uint64_t> lists_;
  std::vector<bb_structure_factors> tables_;  // with the device's amplitudes
  const bb_structure_factors* device_tables_ = nullptr;
};

}  // namespace braggbench::ports
