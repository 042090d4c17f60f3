#include <algorithm>

#include "validate/diagnosis/simplify.hpp"

namespace braggbench {
namespace {

// Keeps the voxels on both sides of the steps from `first` up to `end`.
void crop_grid(FftData& data, std::size_t axis, std::size_t first, std::size_t end) {
  std::size_t stride = 1;
  for (std::size_t later = axis + 1; later < data.size.size(); ++later)
    stride *= data.size.at(later);
  std::vector<bb_voxel> kept;
  for (std::size_t voxel = 0; voxel < data.voxels.size(); ++voxel) {
    const std::size_t place = voxel / stride % data.size.at(axis);
    if (place >= first && place <= end) kept.push_back(data.voxels[voxel]);
  }
  data.voxels = std::move(kept);
  data.size.at(axis) = end - first + 1;
}

}  // namespace

Simplifications<FftData> simplifications_of(const FftData& data) {
  Simplifications<FftData> ways;
  for (std::size_t axis = 0; axis < data.size.size(); ++axis) {
    ways.sizes.push_back({kGridSteps.at(axis), data.size.at(axis) - 1,
                          [axis](FftData& to, std::size_t first, std::size_t end) {
                            crop_grid(to, axis, first, end);
                          }});
  }
  const auto add_voxel_feature = [&](const char* name, bool (*is_such)(bb_voxel)) {
    ways.feature(name, std::any_of(data.voxels.begin(), data.voxels.end(), is_such),
                 [is_such](FftData& to) {
                   for (bb_voxel& voxel : to.voxels) {
                     if (is_such(voxel)) voxel = {std::round(mean_counts(voxel)), 1};
                   }
                 });
  };
  add_voxel_feature("empty voxels", [](bb_voxel voxel) { return voxel.hits == 0; });
  add_voxel_feature("voxels with several hits", [](bb_voxel voxel) { return voxel.hits > 1; });
  return ways;
}

}  // namespace braggbench
