// An uploaded background problem, and the host's share of each run.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/background/tuned.hpp"
#include "ports/common/algorithms/images/experiment_inputs.hpp"

namespace braggbench::ports {

class BackgroundInputs {
 public:
  using Problem = bb_background;
  static constexpr const char* kKernel = "background";

  explicit BackgroundInputs(bb_context& context)
      : experiment_(context), curves_(context), others_(context), plan_(context) {}

  void load(const bb_background& problem, std::uint64_t unchanged_parts);
  [[nodiscard]] std::uint64_t output_count() const { return experiment_.detector().pixel_count; }
  [[nodiscard]] PanelExtent extent() const { return experiment_.extent(); }

  [[nodiscard]] BackgroundScene plan_baseline() const;
  // Computes its tables afresh; they last until the next call.
  template <class Device>
  TunedBackground plan_tuned(const Device& device) {
    const TunedBackground tuned = lay_out_tables();
    build_tables(device, tuned.tables, tuned.line_count);
    return tuned;
  }

 private:
  TunedBackground lay_out_tables();

  const bb_background* problem_ = nullptr;
  ExperimentInputs experiment_;
  DeviceArrays curves_;
  DeviceArrays others_;
  DeviceArrays plan_;
  std::vector<bb_scatterer> scatterers_;  // with the device's curves
  const bb_scatterer* device_scatterers_ = nullptr;
  const double* base_ = nullptr;
};

}  // namespace braggbench::ports
