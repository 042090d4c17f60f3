// The problem of reciprocal_map.h, as a value that owns its arrays.
#pragma once

#include <vector>

#include "model/frames.hpp"
#include "model/grids.hpp"
#include "model/problem.hpp"
#include "model/reciprocal_map.h"

namespace braggbench {

// All that takes a pixel to its voxel, but for the panels.
struct MapGeometry {
  std::vector<bb_sensor> sensors;  // by panel
  std::vector<bb_pose> poses;      // by frame
  GridShape shape;
};

struct ReciprocalMap {
  using CStruct = bb_reciprocal_map;
  static constexpr std::string_view kKernel = "reciprocal_map";

  Frames frames;
  MapGeometry geometry;

  [[nodiscard]] View<bb_reciprocal_map> view() const {
    const auto& [size, voxels_per_index] = geometry.shape;
    View view(bb_reciprocal_map{0,
                                nullptr,
                                geometry.sensors.data(),
                                geometry.poses.data(),
                                {size[0], size[1], size[2]},
                                voxels_per_index});
    view.frames = view.keep(frames.view());
    return view;
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    return {{ElementType::float64,
             voxel_count(geometry.shape.size) * sizeof(bb_voxel) / sizeof(double)}};
  }
  [[nodiscard]] NominalWork work() const { return {frames.total_pixels(), "pixels"}; }
};

}  // namespace braggbench
