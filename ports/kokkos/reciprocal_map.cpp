#include "ports/common/algorithms/reciprocal_map/reciprocal_mapper.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/kokkos/step_device.hpp"

namespace braggbench::ports::kokkos {
namespace {

using Device = StepDevice<false>;
using Strip = MapStrip<Intrinsics, Lanes<kOnGpu ? 8 : 64>>;

void run_tuned(Context& context, ReciprocalMapper<Device>& mapper, bb_voxel* voxels) {
  mapper.run<Strip>(voxels,
                    [&](const Strip& step) { launch_range(context, step.count(), 512, step); });
}

}  // namespace

std::vector<bb_variant> reciprocal_map_variants() {
  return {make_variant<run_reciprocal_map<Device, MapPixel<Intrinsics>>>("baseline", BB_FP64),
          make_variant<run_tuned>("tuned", BB_FP64)};
}

}  // namespace braggbench::ports::kokkos
