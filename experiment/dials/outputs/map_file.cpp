#include "experiment/dials/outputs/map_file.hpp"

#include <numbers>

#include "formats/hdf5/hdf5.hpp"

namespace braggbench {
namespace {

constexpr std::int32_t kMapFormatVersion = 1;

// An NXdata group, in which each axis increases.
template <class Grid>
class GridGroup {
 public:
  GridGroup(const hdf5::Node& group, const Grid& grid, const std::vector<std::string>& axis_names,
            const std::string& signal)
      : group_(group), grid_(grid) {
    group.set("NX_class", "NXdata").set("signal", signal).set_texts("axes", axis_names);
    for (std::int32_t axis = 0; axis < 3; ++axis) {
      axes_.at(axis) = grid.axis(axis).coordinates();
      group.add(axis_names[axis], axes_.at(axis).data(), {axes_.at(axis).size()});
      group.set(axis_names[axis] + "_indices", &axis, {});
    }
  }

  // part_of(value) is what is stored of each point.
  template <class PartOf>
  void add(const std::string& name, PartOf part_of) const {
    const hdf5::Shape shape{axes_[0].size(), axes_[1].size(), axes_[2].size()};
    std::vector<decltype(part_of(grid_.at({})))> parts;
    parts.reserve(shape[0] * shape[1] * shape[2]);
    for (const double first : axes_[0]) {
      for (const double second : axes_[1]) {
        for (const double third : axes_[2])
          parts.push_back(part_of(grid_.at({first, second, third})));
      }
    }
    group_.add(name, parts.data(), shape);
  }

 private:
  hdf5::Node group_;
  const Grid& grid_;
  std::array<std::vector<double>, 3> axes_;
};

void add_sample(const hdf5::Node& entry, const Matrix3d& cell_A) {
  const Vector3d edges_A = cell_A.rowwise().norm();
  const Matrix3d units = cell_A.rowwise().normalized();
  Vector3d angles_deg;
  for (int axis = 0; axis < 3; ++axis) {
    const double cosine = units.row((axis + 1) % 3).dot(units.row((axis + 2) % 3));
    angles_deg[axis] = std::acos(cosine) * 180 / std::numbers::pi;
  }
  const hdf5::Node sample = entry.add_group("sample").set("NX_class", "NXsample");
  sample.add("unit_cell_abc", edges_A.data(), {3}).set("units", "angstrom");
  sample.add("unit_cell_alphabetagamma", angles_deg.data(), {3}).set("units", "degree");
}

}  // namespace

std::string encode_map_file(const ReciprocalGrid& map, const PattersonGrid& transform,
                            const Matrix3d& cell_A, bool has_whole_counts) {
  const auto lock = hdf5::hold_library();
  const hdf5::MemoryFile file;
  file.set("format_version", &kMapFormatVersion, {}).set("default", "entry");
  const hdf5::Node entry = file.add_group("entry");
  entry.set("NX_class", "NXentry").set("default", "reciprocal_map");
  add_sample(entry, cell_A);

  const GridGroup voxels(entry.add_group("reciprocal_map"), map, {"h", "k", "l"}, "mean");
  voxels.add("mean", mean_counts);
  if (has_whole_counts) {
    voxels.add("counts", [](bb_voxel voxel) { return static_cast<std::int64_t>(voxel.counts); });
  } else {
    voxels.add("counts", [](bb_voxel voxel) { return voxel.counts; });
  }
  voxels.add("hits", [](bb_voxel voxel) { return static_cast<std::int64_t>(voxel.hits); });

  const GridGroup points(entry.add_group("transform"), transform, {"x", "y", "z"}, "real");
  points.add("real", [](std::complex<double> value) { return value.real(); });
  points.add("imaginary", [](std::complex<double> value) { return value.imag(); });
  return file.bytes();
}

}  // namespace braggbench
