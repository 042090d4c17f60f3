// An uploaded simulation, and the host's share of each run.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/images/experiment_inputs.hpp"
#include "ports/common/algorithms/simulation/sparse.hpp"

namespace braggbench::ports {

class SimulationInputs {
 public:
  using Problem = bb_simulation;
  static constexpr const char* kKernel = "simulation";

  explicit SimulationInputs(bb_context& context)
      : experiment_(context), amplitudes_(context), table_list_(context), plan_(context) {}

  void load(const bb_simulation& problem, std::uint64_t unchanged_parts);
  [[nodiscard]] std::uint64_t output_count() const { return experiment_.detector().pixel_count; }
  [[nodiscard]] PanelExtent extent() const { return experiment_.extent(); }

  // Each computes its tables afresh. They last until the next call.
  SimulationScene plan_baseline();
  TunedSimulation plan_tuned();

  // For the last tuned plan, if it `is_sparse`.
  SparseSimulation add_lists(const TunedSimulation& tuned);

 private:
  [[nodiscard]] SimulationScene scene_without_cells() const;

  const bb_simulation* problem_ = nullptr;
  ExperimentInputs experiment_;
  DeviceArrays amplitudes_;
  DeviceArrays table_list_;
  DeviceArrays plan_;
  std::vector<bb_structure_factors> tables_;  // with the device's amplitudes
  const bb_structure_factors* device_tables_ = nullptr;
};

}  // namespace braggbench::ports
