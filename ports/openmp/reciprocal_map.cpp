#include "ports/common/algorithms/reciprocal_map/reciprocal_mapper.hpp"
#include "ports/common/cpu/simd_lanes.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp/step_device.hpp"

namespace braggbench::ports::openmp {
namespace {

using Device = StepDevice<false>;
using Strip = MapStrip<Cpu, SimdLanes<64>>;

void run_tuned(Context& context, ReciprocalMapper<Device>& mapper, bb_voxel* voxels) {
  mapper.run<Strip>(voxels, [&](const Strip& step) {
  // A thread takes many rows at once, so that it seldom shares a voxel with another.
#pragma omp parallel for schedule(dynamic, 512) num_threads(context.threads())
    for (std::uint64_t number = 0; number < step.count(); ++number) {
      context.vectorised([&] {
        const Strip own = step;  // no write through its pointers can alias a local copy
        own(number);
      });
    }
  });
}

}  // namespace

std::vector<bb_variant> reciprocal_map_variants() {
  return {make_variant<run_reciprocal_map<Device, MapPixel<Cpu>>>("baseline", BB_FP64),
          make_variant<run_tuned>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::openmp
