// Owner of what lies behind reciprocal_map.h.
#pragma once

#include <memory>
#include <utility>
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

class ReciprocalMapProblem final : public Problem {
 public:
  ReciprocalMapProblem(std::shared_ptr<const Frames> frames, MapGeometry geometry)
      : frames_(std::move(frames)),
        geometry_(std::move(geometry)),
        view_{sizeof view_,
              &frames_->view(),
              geometry_.sensors.data(),
              geometry_.poses.data(),
              {size()[0], size()[1], size()[2]},
              geometry_.shape.voxels_per_index} {}

  [[nodiscard]] const bb_reciprocal_map& view() const { return view_; }
  [[nodiscard]] const Frames& frames() const { return *frames_; }
  [[nodiscard]] const MapGeometry& geometry() const { return geometry_; }
  [[nodiscard]] const GridSize& size() const { return geometry_.shape.size; }

  [[nodiscard]] std::string kernel() const override { return "reciprocal_map"; }
  [[nodiscard]] const void* c_struct() const override { return &view_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override {
    return {{ElementType::float64, voxel_count(size()) * sizeof(bb_voxel) / sizeof(double)}};
  }
  [[nodiscard]] NominalWork work() const override { return {frames_->total_pixels(), "pixels"}; }

 private:
  std::shared_ptr<const Frames> frames_;
  MapGeometry geometry_;
  bb_reciprocal_map view_;
};

}  // namespace braggbench
