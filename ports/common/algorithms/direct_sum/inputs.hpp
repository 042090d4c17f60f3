// An uploaded direct sum, and the host's share of each run.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/direct_sum/tuned.hpp"
#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

class DirectSumInputs {
 public:
  using Problem = bb_direct_sum;
  static constexpr const char* kKernel = "direct_sum";

  explicit DirectSumInputs(bb_context& context)
      : plan_(context), atoms_(context), indices_(context), others_(context) {}

  void load(const bb_direct_sum& problem, std::uint64_t unchanged_parts);
  [[nodiscard]] std::uint64_t output_count() const { return problem_->index_count; }

  // Each computes its tables afresh. They last until the next call. Real is double or float.
  DirectSumScene plan_baseline();
  template <class Real>
  TunedDirectSum<Real> plan_tuned();

  struct Capacity {
    int lanes;
    std::uint64_t pieces;           // that keep the device busy
    std::uint32_t least_positions;  // in a slice, for its form factors to be worth computing
  };
  template <class Real>
  Partition partition(const TunedDirectSum<Real>& tuned, const Capacity& capacity);

 protected:
  const bb_direct_sum* problem_ = nullptr;
  bb_direct_sum on_device_{};
  DeviceArrays plan_;

 private:
  template <class Real>
  Sites<Real> plan_sites(const std::uint32_t* atoms, std::uint32_t atom_count,
                         std::vector<Placement> placements, std::uint32_t positions_per_site);

  DeviceArrays atoms_;
  DeviceArrays indices_;
  DeviceArrays others_;
};

}  // namespace braggbench::ports
