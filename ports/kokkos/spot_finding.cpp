#include "ports/common/algorithms/spot_finding/spot_finder.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/frame_device.hpp"

#ifndef BB_KOKKOS_GPU
#include "ports/common/cpu/band_scan.hpp"
#endif

namespace braggbench::ports::kokkos {
namespace {

struct SumPrefixes {
  using value_type = std::uint64_t;

  Borrowed<std::uint64_t> values;

  KOKKOS_FUNCTION void operator()(std::int64_t place, std::uint64_t& sum, bool is_final) const {
    const std::uint64_t value = values(place);
    if (is_final) values(place) = sum;
    sum += value;
  }
};

template <int kHalfWidth>
void slide_down_columns(Context& context, const Threshold& threshold) {
  const ThresholdColumn<Intrinsics, kHalfWidth> step{threshold};
  launch_range(context, step.count(), 256, step);
}

#ifndef BB_KOKKOS_GPU
template <int kHalfWidth>
struct ScanBands {
  Threshold threshold;

  BB_FLATTEN void operator()(std::uint64_t number) const {
    BandScan<kHalfWidth>(threshold, number).run();
  }
};
#endif

}  // namespace

// The form that also returns the total would wait for the device.
void sum_prefixes(const Context& context, std::uint64_t* values, std::uint64_t count) {
  Kokkos::parallel_scan(label_of<SumPrefixes>(),
                        Kokkos::RangePolicy<Space>(context.space(), 0, count),
                        SumPrefixes{Borrowed<std::uint64_t>(values, count)});
}

void mark_strong_tuned(Context& context, const Threshold& threshold) {
#ifdef BB_KOKKOS_GPU
  if (threshold.criteria.half_width == 3) return slide_down_columns<3>(context, threshold);
#else
  const auto scan = [&](auto half_width) {
    run_tasks(context, threshold.batch.count * threshold.band_count, 1,
              ScanBands<decltype(half_width)::value>{threshold});
  };
  if (with_narrow_window(threshold, scan)) return;
#endif
  slide_down_columns<0>(context, threshold);
}

std::vector<bb_variant> spot_finding_variants() {
  return {make_variant<run_spot_finding<FrameDevice<false>>>("baseline", BB_FP64),
          make_variant<run_spot_finding<FrameDevice<true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::kokkos
