#include "experiment/dials/map_geometry.hpp"
#include "kernels/common/frames.hpp"
#include "kernels/reciprocal_map/parts.hpp"

namespace braggbench::random {
namespace {

Vector3d towards(const bb_frame_panel& panel, double x, double y) {
  return (Vector3d(panel.origin_mm) + x * Vector3d(panel.fast_step_mm) +
          y * Vector3d(panel.slow_step_mm))
      .normalized();
}

// Stretches an edge of the cell until one pixel is halfway between two voxels, but for parallax.
void put_on_boundary(Draws& draws, const bb_frame_panel& panel, double voxels_per_index,
                     bb_pose& pose) {
  const double x = draws.integer(0, panel.fast_count - 1) + 0.5;
  const double y = draws.integer(0, panel.slow_count - 1) + 0.5;
  const Vector3d s0(pose.beam_per_A);
  double* edge_A = pose.cell_A[draws.integer(0, 2)];
  const double place =
      voxels_per_index * Vector3d(edge_A).dot(s0.norm() * towards(panel, x, y) - s0);
  if (std::abs(place) > 0.25) store((std::floor(place) + 0.5) / place * Vector3d(edge_A), edge_A);
}

}  // namespace

GridSize draw_grid_size(Draws& draws, std::uint32_t most_voxels) {
  GridSize size{};
  for (std::uint32_t& count : size) {
    count = 1 + draws.count(std::clamp(most_voxels / 2, 2U, 140U) - 1);
    most_voxels /= count;
  }
  std::rotate(size.begin(), size.begin() + draws.integer(0, 2), size.end());
  return size;
}

ReciprocalMap draw_reciprocal_map(Draws& draws) {
  Frames frames = draw_integration(draws).spot_finding.frames;
  const std::vector<bb_frame_panel>& panels = frames.layout.panels;
  MapGeometry geometry{{}, {}, {draw_grid_size(draws, 20000), draws.count(8)}};
  const bool has_parallax = draws.chance(0.5);
  double reach = 0.005;  // of u - s0 / |s0|
  for (const bb_frame_panel& panel : panels) {
    geometry.sensors.push_back(
        has_parallax ? bb_sensor{draws.one_of({0.0, 0.32, 2.0}), draws.magnitude(1e-3, 30)}
                     : bb_sensor{draws.one_of({0.0, 0.45}), 0});
    reach = std::max(reach, towards(panel, 0, 0).head<2>().norm());
  }

  // The frames cover from a few voxels to several times the grid.
  const double n = geometry.shape.voxels_per_index;
  const Vector3d beam_per_A = draws.rotation(reach / 2) * -Vector3d::UnitZ();
  const double wavelength_A = draws.magnitude(0.3, 4);
  Matrix3d cell_A = draws.rotation();
  for (int axis = 0; axis < 3; ++axis) {
    cell_A.row(axis) += draws.vector(0.2);
    cell_A.row(axis) *=
        draws.magnitude(0.05, 1.5) * geometry.shape.size.at(axis) * wavelength_A / (n * reach);
  }
  const Matrix3d step = draws.rotation(draws.magnitude(1e-3, 1));
  const bool has_ties = draws.chance(0.4);
  for (std::uint32_t frame = 0; frame < frames.layout.frame_count; ++frame) {
    cell_A *= frames.layout.is_sweep ? step : draws.rotation();
    const double stretch = frames.layout.is_sweep ? 1 : 1 + draws.within(0.01);
    geometry.poses.push_back(pose_of(cell_A, beam_per_A / (stretch * wavelength_A)));
    if (has_ties) put_on_boundary(draws, panels.back(), n, geometry.poses.back());
  }
  return {std::move(frames), std::move(geometry)};
}

}  // namespace braggbench::random
