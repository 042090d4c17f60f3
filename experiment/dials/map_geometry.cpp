#include "experiment/dials/map_geometry.hpp"

#include <algorithm>
#include <utility>

#include "experiment/dials/distortion_tiles.hpp"
#include "experiment/dials/recorded_frames.hpp"
#include "support/limits.hpp"

namespace braggbench {

bb_pose pose_of(const Matrix3d& cell_A, const Vector3d& beam_per_A) {
  bb_pose pose{};
  store_rows(cell_A, pose.cell_A);
  store(beam_per_A, pose.beam_per_A);
  return pose;
}

void require_grid_size(const GridSize& size) {
  for (const std::uint32_t count : size) {
    if (count < BB_LEAST_GRID_SIZE || count > BB_MOST_GRID_SIZE) {
      reject("a grid has from {} to {} voxels along an axis, not {}", int{BB_LEAST_GRID_SIZE},
             int{BB_MOST_GRID_SIZE}, count);
    }
  }
  limits::require(static_cast<double>(voxel_count(size)), BB_MOST_VOXELS, "voxels in the grid");
}

void require_voxels_per_index(std::uint32_t count) {
  if (count == 0) reject("voxels_per_index must be above 0");
  limits::require(count, limits::kVoxelsPerIndex, "voxels_per_index");
}

void require_mappable(const FrameLayout& layout, const MapGeometry& geometry) {
  require_grid_size(geometry.shape.size);
  require_voxels_per_index(geometry.shape.voxels_per_index);
  if (geometry.sensors.size() != layout.panels.size() ||
      geometry.poses.size() != layout.frame_count)
    reject("there must be a sensor for each panel, and a pose for each frame");
  for (const bb_sensor& sensor : geometry.sensors) {
    if (sensor.thickness_mm < 0 || sensor.attenuation_per_mm < 0)
      reject("a sensor's thickness and attenuation must not be negative");
  }
  for (const bb_frame_panel& panel : layout.panels) {
    const Vector3d normal = Vector3d(panel.fast_step_mm).cross(Vector3d(panel.slow_step_mm));
    if (!(std::abs(Vector3d(panel.origin_mm).normalized().dot(normal.normalized())) > 1e-9))
      reject("a panel's plane must not hold the sample");
  }
  for (const bb_pose& pose : geometry.poses) {
    for (const auto& edge_A : pose.cell_A) {
      limits::require(2 * Vector3d(edge_A).norm() * Vector3d(pose.beam_per_A).norm(),
                      limits::kIndex, "an index");
    }
  }
}

namespace expt {

std::vector<Experiment> read_experiments_to_map(const InputFile& file, InputContext& context) {
  return read_experiments(file, {1, 1, 1}, context);
}

Recording recording_of(const Experiment& experiment) {
  return {experiment.images, {{&experiment, 0}}};
}

MapInput map_input(const Experiment& experiment, const GridShape& shape) {
  const std::vector<ShiftedTile> tiles = cut_into_tiles(*experiment.detector);
  MapGeometry geometry{{}, {}, shape};
  for (const ShiftedTile& tile : tiles) {
    const Panel& panel = experiment.detector->panels()[tile.panel];
    geometry.sensors.push_back({panel.thickness_mm, panel.has_parallax ? panel.mu_per_mm : 0});
  }
  for (std::size_t frame = 0; frame < experiment.images.size(); ++frame) {
    const Pose pose = experiment.pose_at(static_cast<double>(frame) + 0.5);
    geometry.poses.push_back(pose_of(pose.direct_A, pose.s0_per_A));
  }
  const auto [layout, reader, unit, chunks] = open_frames(recording_of(experiment));
  MapInput input{tiled_layout(layout, tiles), tiled_reader(layout, reader, tiles),
                 std::move(geometry), unit.steps};
  if (tiles.size() == layout.panels.size() && chunks) input.chunks = chunks();
  require_mappable(input.layout, input.geometry);
  return input;
}

GridSize covering_size(const Experiment& experiment, std::uint32_t voxels_per_index,
                       std::uint32_t most) {
  const std::uint32_t both_ways = 2 * voxels_per_index;
  const double most_indices = std::max(most / both_ways, 1U);
  const double reach = reach_per_A(experiment);
  Vector3d edges_A = experiment.crystal.direct_A.rowwise().norm();
  if (experiment.scan) {
    for (const Pose& point : experiment.scan->points)
      edges_A = edges_A.cwiseMax(point.direct_A.rowwise().norm());
  }
  GridSize size{};
  for (int axis = 0; axis < 3; ++axis) {
    // The grid's upper half is one voxel shorter than its lower.
    const double index = reach * edges_A[axis] + 1.0 / both_ways;
    size.at(axis) =
        both_ways * static_cast<std::uint32_t>(std::min(std::ceil(index), most_indices));
  }
  return size;
}

}  // namespace expt
}  // namespace braggbench
