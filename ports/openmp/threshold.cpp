#include "ports/common/cpu/band_scan.hpp"
#include "ports/openmp/step_device.hpp"
#include "ports/openmp/tasks.hpp"

namespace braggbench::ports::openmp {
namespace {

template <int kHalfWidth>
void scan_bands(const Context& context, const Threshold& threshold) {
  for_each_task(context.threads(), threshold.band_count(), [&](std::uint32_t number) {
    BandScan<kHalfWidth> scan(threshold, number);
    context.vectorised([&] { scan.run(); });
  });
}

}  // namespace

void mark_strong_tuned(const Context& context, const Threshold& threshold) {
  const auto scan = [&](auto half_width) {
    scan_bands<decltype(half_width)::value>(context, threshold);
  };
  if (with_narrow_window(threshold, scan)) return;
  const ThresholdColumn<Cpu> step{threshold};
#pragma omp parallel for schedule(dynamic, 256) num_threads(context.threads())
  for (std::uint64_t column = 0; column < step.count(); ++column) step(column);
}

}  // namespace braggbench::ports::openmp
