#include "ports/common/algorithms/spot_finding/spot_finder.hpp"
#include "ports/common/algorithms/spot_finding/threshold_tile.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/step_device.hpp"

#ifndef BB_KOKKOS_GPU
#include "ports/common/cpu/band_scan.hpp"
#endif

namespace braggbench::ports::kokkos {
namespace {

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

void mark_strong_tuned(Context& context, const Threshold& threshold) {
#ifndef BB_KOKKOS_GPU
  const auto scan = [&](auto half_width) {
    run_tasks(context, threshold.band_count(), 1,
              ScanBands<decltype(half_width)::value>{threshold});
  };
  if (with_narrow_window(threshold, scan)) return;
#endif
  mark_strong_in_tiles(StepDevice<true>(context), threshold);
}

std::vector<bb_variant> spot_finding_variants() {
  return {make_variant<run_spot_finding<StepDevice<false>>>("baseline", BB_FP64),
          make_variant<run_spot_finding<StepDevice<true>>>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::kokkos
