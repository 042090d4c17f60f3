// The kernels that run steps. A wave is a sub-group.
#pragma once

#include <cstdint>

#include <sycl/sycl.hpp>

#include "ports/common/functors/range_device.hpp"
#include "ports/common/gpu/wave_team.hpp"
#include "ports/sycl/context.hpp"
#include "ports/sycl/intrinsics.hpp"

namespace braggbench::ports::sycl {

using Intrinsics = SyclIntrinsics;
using BaselineDevice = RangeDevice<Context, false>;
using TunedDevice = RangeDevice<Context, true>;

// The Wave of gpu/nvidia.cuh.
template <int kLanes>
struct SubGroup {
  static constexpr int kSize = kLanes;

  BB_STEP static ::sycl::sub_group own() {
    return ::sycl::ext::oneapi::this_work_item::get_sub_group();
  }
  BB_STEP static int lane() { return static_cast<int>(own().get_local_linear_id()); }
  BB_STEP static void meet() { ::sycl::group_barrier(own()); }
  BB_STEP static std::uint64_t ballot(bool holds) {
    return ::sycl::reduce_over_group(own(), std::uint64_t{holds} << lane(), ::sycl::bit_or<>());
  }
  template <class T>
  BB_STEP static T exchange(T value, int mask) {
    return ::sycl::permute_group_by_xor(own(), value, mask);
  }
};

// Whole work-groups, of which the last may reach past the threads.
inline ::sycl::nd_range<1> range_for(std::uint64_t threads) {
  return {((threads - 1) / kRangeBlockThreads + 1) * kRangeBlockThreads, kRangeBlockThreads};
}

template <class Step>
struct ByItems {
  Step step;
  std::uint64_t count;

  void operator()(::sycl::nd_item<1> item) const {
    if (item.get_global_id(0) < count) step(item.get_global_id(0));
  }
};

template <int kLanes, class Step>
struct BySubGroups {
  Step step;
  std::uint64_t count;
  ::sycl::local_accessor<std::uint64_t> scratch;

  [[sycl::reqd_sub_group_size(kLanes)]] void operator()(::sycl::nd_item<1> item) const {
    const std::size_t wave = item.get_sub_group().get_group_linear_id();
    gpu::WaveTeam<SubGroup<kLanes>, Intrinsics> team(&scratch[wave * kScratchWordsOf<Step>]);
    const std::uint64_t number = item.get_group(0) * (kRangeBlockThreads / kLanes) + wave;
    if (number < count) step(team, number);
  }
};

template <class Step>
void Context::each(std::uint64_t count, const Step& step) const {
  queue().parallel_for(range_for(count), ByItems<Step>{step, count});
}

template <int... kSizes, class Step>
void launch_waves(::sycl::queue& queue, std::size_t size, std::uint64_t count, const Step& step) {
  queue.submit([&](::sycl::handler& handler) {
    const ::sycl::local_accessor<std::uint64_t> scratch(
        kRangeBlockThreads / size * kScratchWordsOf<Step>, handler);
    const auto launch = [&](const auto& kernel) {
      handler.parallel_for(range_for(count * size), kernel);
    };
    ((size == kSizes ? launch(BySubGroups<kSizes, Step>{step, count, scratch}) : void()), ...);
  });
}

template <class Step>
void Context::each_wave(std::uint64_t count, const Step& step) const {
  launch_waves<BB_SUB_GROUP_SIZES>(queue(), sub_group_size_, count, step);
}

}  // namespace braggbench::ports::sycl
