#include "datasets/generated_frames.hpp"
#include "datasets/measured_case.hpp"
#include "experiment/dials/map_geometry.hpp"
#include "kernels/reciprocal_map/parts.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

// The beam runs along -z. A sweep turns the crystal step by step, and each still after the first
// has an orientation of its own and a wavelength within 1%.
std::vector<bb_pose> generated_poses(const TomlSection& file, const FrameRecipe& recipe) {
  const Matrix3d cell_A = Matrix3d(file.numbers("cell_rows", 9).data()).transpose();
  const Vector3d beam_per_A = -Vector3d::UnitZ() / file.positive("wavelength").value_or(1);
  const Vector3d axis = file.has("rotation_axis")
                            ? Vector3d(file.numbers("rotation_axis", 3).data())
                            : Vector3d::UnitX();
  if (!(axis.norm() > 0)) file.reject_key("rotation_axis", "has no direction");
  const double step_rad = file.not_negative("step_deg").value_or(1) * std::numbers::pi / 180;

  std::vector<bb_pose> poses;
  for (std::uint32_t frame = 0; frame < recipe.frame_count; ++frame) {
    Matrix3d turn = Matrix3d::Identity();
    double stretch = 1;
    if (recipe.is_sweep) {
      turn = turn_about(axis.normalized(), (frame + 0.5) * step_rad);
    } else if (frame > 0) {
      random::Draws draws(recipe.seed, frame);
      turn = draws.rotation();
      stretch += draws.within(0.01);
    }
    poses.push_back(pose_of(cell_A * turn.transpose(), beam_per_A / stretch));
  }
  return poses;
}

ReciprocalMap generated_map(const Case& source, const GridShape& shape) {
  const TomlSection& file = source.file;
  const FrameRecipe recipe = read_frame_recipe(file);
  const bb_sensor sensor{file.not_negative("sensor_thickness_mm").value_or(0),
                         file.not_negative("attenuation_per_mm").value_or(0)};
  MapGeometry geometry{std::vector(recipe.detector.panel_count, sensor),
                       generated_poses(file, recipe), shape};
  return for_case(source, [&] {
    const FrameLayout layout = generate_layout(recipe);
    require_mappable(layout, geometry);
    return ReciprocalMap{{layout, generate_pixels(recipe, layout, generate_spots(recipe, layout))},
                         std::move(geometry)};
  });
}

ReciprocalMap measured_map(const Case& source, const GridShape& shape, InputContext& context) {
  const std::string expt_file = source.file.file_name("expt");
  return for_case(source, [&] {
    const expt::Experiment first =
        expt::read_experiments_to_map(context.read(expt_file), context).front();
    require_case_images(expt_file, expt::recording_of(first), context);
    const expt::MapInput input = expt::map_input(first, shape);
    return ReciprocalMap{{input.layout, read_case_pixels(input.layout, input.reader, context)},
                         input.geometry};
  });
}

}  // namespace

GridSize read_grid_size(const Case& source) {
  const std::vector<double> counts = source.file.numbers("grid", 3);
  GridSize size{};
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    size.at(axis) = static_cast<std::uint32_t>(std::clamp<double>(counts[axis], 0, INT32_MAX));
    if (size.at(axis) != counts[axis]) source.file.reject_key("grid", "must hold three counts");
  }
  for_case(source, [&] { require_grid_size(size); });
  return size;
}

ReciprocalMap map_of_case(const Case& source, std::vector<std::string> keys,
                          InputContext& context) {
  const bool is_measured = source.file.has("expt");
  keys.insert(keys.end(), {"grid", "voxels_per_index", "expt"});
  if (!is_measured) {
    for (std::string& key : frame_recipe_keys()) keys.push_back(std::move(key));
    keys.insert(keys.end(), {"cell_rows", "wavelength", "rotation_axis", "step_deg",
                             "sensor_thickness_mm", "attenuation_per_mm"});
  }
  source.allow_only(std::move(keys));
  GridShape shape{read_grid_size(source)};
  shape.voxels_per_index = source.file.integer("voxels_per_index", shape.voxels_per_index, 1,
                                               static_cast<std::int64_t>(limits::kVoxelsPerIndex));
  return is_measured ? measured_map(source, shape, context) : generated_map(source, shape);
}

}  // namespace braggbench
