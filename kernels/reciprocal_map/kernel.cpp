// The kernel "reciprocal_map". kernels/description.hpp says what each part is for.
#include "experiment/dials/map_geometry.hpp"
#include "kernels/common/frames.hpp"
#include "kernels/description.hpp"
#include "kernels/reciprocal_map/parts.hpp"
#include "reference/reciprocal_map.hpp"

namespace braggbench {
namespace {

struct ReciprocalMapKernel {
  using Data = ReciprocalMap;
  static constexpr KernelFacts kFacts{
      .number = 6, .has_named_parts = false, .is_flattered_by_cache = true};

  static ReciprocalMap from_case(const Case& source, std::optional<Model> /*model*/,
                                 InputContext& context) {
    ReciprocalMap map = map_of_case(source, {"streamed"}, context);
    map.frames.is_streamed = source.file.boolean("streamed");
    return map;
  }

  static ReciprocalMap draw(random::Draws& draws) { return random::draw_reciprocal_map(draws); }

  template <class Fields>
  static void describe(const Fields& fields, ReciprocalMap& data) {
    using hdf5::column;
    describe_fields(fields.group("frames"), data.frames);
    MapGeometry& geometry = data.geometry;
    fields.table("sensors", geometry.sensors, column("thickness_mm", &bb_sensor::thickness_mm),
                 column("attenuation_per_mm", &bb_sensor::attenuation_per_mm));
    fields.table("poses", geometry.poses, column("cell_A", &bb_pose::cell_A),
                 column("beam_per_A", &bb_pose::beam_per_A));
    fields.field("size", geometry.shape.size);
    fields.field("voxels_per_index", geometry.shape.voxels_per_index);
  }

  static void check_rules(const ReciprocalMap& data) {
    require_valid(data.frames);
    require_mappable(data.frames.layout, data.geometry);
  }

  static ReciprocalMap from_view(const bb_reciprocal_map& view) {
    return {copy_of(*view.frames),
            {{view.sensors, view.sensors + view.frames->panel_count},
             {view.poses, view.poses + view.frames->frame_count},
             {std::to_array(view.size), view.voxels_per_index}}};
  }

  static void list_inputs(const bb_reciprocal_map& problem, ProblemInputs& inputs) {
    inputs.add("bb_reciprocal_map", &problem, 1, problem.frames, problem.sensors, problem.poses);
    inputs.add("sensors", problem.sensors, problem.frames->panel_count);
    inputs.add("poses", problem.poses, problem.frames->frame_count);
    add_inputs(*problem.frames, inputs);
  }

  static std::vector<Oracle> oracles(const bb_reciprocal_map& view) {
    static constexpr std::array kParts{"counts", "hits"};
    const auto name_voxel = [&view](const GridSize& stored) {
      const auto index = [&](int axis) {
        const double size = view.size[axis];
        const double j = stored.at(axis);
        return (j < size / 2 ? j : j - size) / view.voxels_per_index;
      };
      return fmt::format("at hkl ({:g}, {:g}, {:g})", index(0), index(1), index(2));
    };
    return {
        grid_oracle<reference::ReciprocalMap>(view, std::to_array(view.size), kParts, name_voxel)};
  }

  static void vary(ReciprocalMap& data, const Variation& variation) {
    vary_frames(data.frames, variation);
    for (bb_sensor& sensor : data.geometry.sensors) {
      variation.shrink(sensor.thickness_mm, kSlightChange);
      variation.shrink(sensor.attenuation_per_mm, kSlightChange);
    }
    for (bb_pose& pose : data.geometry.poses) {
      variation.turn_rows(pose.cell_A);
      for (double& part : pose.beam_per_A)
        part *= variation.factor(Draw::wavelength, kGeometryChange);
    }
  }

  static Simplifications<ReciprocalMap> simplifications(const ReciprocalMap& data) {
    Simplifications<ReciprocalMap> ways;
    ways.include(frame_simplifications({data.frames}), [](ReciprocalMap& to, const auto& change) {
      Integration without_predictions{{std::move(to.frames)}};
      change(without_predictions);
      to.frames = std::move(without_predictions.spot_finding.frames);
    });
    // Each frame has a pose and each panel a sensor, which go when those do.
    for (auto& size : ways.sizes) {
      size.keep = [keep = size.keep](ReciprocalMap& to, std::size_t first, std::size_t end) {
        const auto cut = [&](auto& items) { items = {items.begin() + first, items.begin() + end}; };
        keep(to, first, end);
        if (to.geometry.poses.size() != to.frames.layout.frame_count) cut(to.geometry.poses);
        if (to.geometry.sensors.size() != to.frames.layout.panels.size()) cut(to.geometry.sensors);
      };
    }
    for (std::size_t axis = 0; axis < kGridSteps.size(); ++axis) {
      ways.sizes.push_back({kGridSteps.at(axis), data.geometry.shape.size.at(axis) - 1,
                            [axis](ReciprocalMap& to, std::size_t first, std::size_t end) {
                              to.geometry.shape.size.at(axis) = end - first + 1;
                            }});
    }
    const std::vector<bb_sensor>& sensors = data.geometry.sensors;
    const auto has_parallax = [](const bb_sensor& sensor) {
      return sensor.thickness_mm > 0 && sensor.attenuation_per_mm > 0;
    };
    ways.feature(
        "parallax", std::any_of(sensors.begin(), sensors.end(), has_parallax),
        [](ReciprocalMap& to) { to.geometry.sensors.assign(to.frames.layout.panels.size(), {}); });
    return ways;
  }

  static bb_operations least_work(const ReciprocalMap& problem, const Method& method) {
    const Precision precision = method.precision;
    constexpr Cost kProjection{12};  // a matrix times a ray, and three roundings
    bb_operations work = frame_work(problem.frames, 1);
    work.memory_bytes += static_cast<double>(problem.outputs().front().size_bytes());
    add_cost(work, problem.work().count, kProjection, precision);
    return work;
  }

  static std::vector<ReciprocalMap> lighter_pieces(const ReciprocalMap& whole) {
    return {{all_masked(whole.frames), whole.geometry}};
  }
  static std::optional<ReciprocalMap> heavier(const ReciprocalMap& /*whole*/) { return {}; }
  static std::vector<ReciprocalMap> with_empty_outputs(const ReciprocalMap& /*whole*/) {
    return {};
  }
};

}  // namespace

Kernel reciprocal_map_kernel() { return kernel_from<ReciprocalMapKernel>(); }

}  // namespace braggbench
