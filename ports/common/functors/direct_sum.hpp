// The tuned direct sum as steps.
#pragma once

#include <cstdint>

#include "ports/common/algorithms/direct_sum/inputs.hpp"
#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

template <class Real>
struct ExpandPositions {
  TunedDirectSum<Real> tuned;

  BB_STEP void operator()(std::uint64_t position) const { expand_position(tuned, position); }
};

// On a GPU a warp's threads mostly share a slice, so each position is one broadcast from the cache.
template <class Real, class Lanes>
struct SumPieces {
  TunedDirectSum<Real> tuned;
  Partition partition;

  BB_STEP void operator()(std::uint64_t piece) const { sum_piece<Lanes>(tuned, partition, piece); }
};

// A thread, or for many slices a team, adds up the shares of an index in a fixed order.
struct AddShares {
  bb_direct_sum problem;
  Partition partition;
  Complex64* factors;

  BB_STEP void operator()(std::uint64_t number) const {
    finish(number, sum_of_shares(problem, partition, number));
  }

  template <class Team>
  BB_STEP void operator()(Team& team, std::uint64_t number) const {
    const auto sum = team.template sum<Complex64>(
        static_cast<int>(partition.slices), [&](Complex64& part, int slice) {
          part = part + partition.shares[slice * problem.index_count + number];
        });
    team.once([&] { finish(number, sum); });
  }

  BB_STEP void finish(std::uint64_t number, Complex64 sum) const {
    factors[number] = lattice_sum(problem, index_at(problem, number)) * sum;
  }
};

template <class Device>
void add_shares(const Device& device, const AddShares& add) {
  if (add.partition.slices >= 32) {
    device.each_team(add.problem.index_count, add);
  } else {
    device.each(add.problem.index_count, add);
  }
}

template <class Device, class Real>
void run_tuned_sum(bb_context& context, DirectSumInputs& inputs, Complex64* factors) {
  constexpr bool kIsMixed = sizeof(Real) == sizeof(float);
  using Lanes = UnrolledLanes<kIsMixed ? 6 : 4>;
  const Device device(context);
  const TunedDirectSum<Real> tuned = inputs.plan_tuned<Real>();
  // A GPU wants many rounds of blocks, so that the last, partly empty one costs little.
  const Partition partition =
      inputs.partition(tuned, {Lanes::kCount, Device::kIsForGpu ? 1U << 22U : 1U << 14U, 768});
  device.each(tuned.position_count(), ExpandPositions<Real>{tuned});
  device.each(partition.pieces(), SumPieces<Real, Lanes>{tuned, partition});
  add_shares(device, {tuned.problem, partition, factors});
}

}  // namespace braggbench::ports
