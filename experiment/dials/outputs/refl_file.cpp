#include "experiment/dials/outputs/refl_file.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include <msgpack/pack.hpp>

#include "support/limits.hpp"

namespace braggbench::expt {
namespace {

static_assert(std::endian::native == std::endian::little, "columns are raw little-endian arrays");

constexpr int kReflVersion = 1;
constexpr std::uint64_t kPredictedFlag = 1;
constexpr std::uint64_t kSummedFlag = 256;

using Triple = std::array<double, 3>;
using Box = std::array<std::int32_t, 6>;  // x0, x1, y0, y1, z0, z1; the ends are not in it

std::string_view refl_type(bool /*value*/) { return "bool"; }
std::string_view refl_type(std::int32_t /*value*/) { return "int"; }
std::string_view refl_type(std::uint64_t /*value*/) { return "std::size_t"; }
std::string_view refl_type(double /*value*/) { return "double"; }
std::string_view refl_type(const Triple& /*value*/) { return "vec3<double>"; }
std::string_view refl_type(const Box& /*value*/) { return "int6"; }
std::string_view refl_type(const Miller& /*value*/) { return "cctbx::miller::index<>"; }

// Where a ray meets the panel's face, from its origin along its axes, and the scan's angle.
Triple position_mm_rad(const Integrated& row, const Vector3d& ray, double z) {
  const Panel& panel = row.panel();
  const Vector3d normal = panel.fast.cross(panel.slow);
  const Vector3d offset = ray * (panel.origin_mm.dot(normal) / ray.dot(normal)) - panel.origin_mm;
  const std::optional<Scan>& scan = row.experiment->scan;
  return {offset.dot(panel.fast), offset.dot(panel.slow), scan ? scan->angle_rad(z) : 0};
}

// DIALS takes it from the cell that does not vary along the scan.
double static_d_A(const Integrated& row) {
  const auto [h, k, l] = row.prediction.index;
  return 1 / (row.experiment->crystal.direct_A.inverse() * Vector3d(h, k, l)).norm();
}

// Its frames, and the square round a disc as large as its mask.
Box box_of(const Integrated& row) {
  const bb_reflection& sums = row.sums;
  const double radius = std::sqrt(sums.signal_pixels / std::numbers::pi);
  const double z0 = z_of_frame_zero(*row.experiment);
  const auto below = [](double value) { return static_cast<std::int32_t>(std::floor(value)); };
  return {below(sums.x - radius),
          below(sums.x + radius) + 1,
          below(sums.y - radius),
          below(sums.y + radius) + 1,
          below(z0 + row.prediction.first_frame),
          below(z0 + row.prediction.end_frame)};
}

struct ReflContents {
  bool has_sweeps = false;
  bool has_stills = false;
};

// Calls column(name, value) for each in turn. As in DIALS, sums are in photons and not corrected.
template <class Column>
void for_each_refl_column(const Integrated& row, const ListedLattice& lattice, std::uint64_t number,
                          ReflContents contents, Column column) {
  const Prediction& predicted = row.prediction;
  const bb_reflection& sums = row.sums;
  const Vector3d& s1 = predicted.s1_per_A;
  column("id", lattice.id);
  column("imageset_id", lattice.imageset_id);
  column("partial_id", number);  // DIALS adds up rows that share one
  column("flags", kPredictedFlag | kSummedFlag);
  column("miller_index", predicted.index);
  column("entering", predicted.is_entering);
  column("d", static_d_A(row));
  column("s1", Triple{s1.x(), s1.y(), s1.z()});
  if (contents.has_sweeps) column("zeta", predicted.zeta);
  if (contents.has_stills) column("delpsical.rad", predicted.delta_psi_rad);
  column("partiality", predicted.partiality);
  column("lp", predicted.lorentz_polarisation);
  column("qe", predicted.efficiency);

  const Vector2d& point_px = predicted.hit.point_px;
  const double z0 = z_of_frame_zero(*row.experiment);
  // DIALS takes the batch and the scale factor from the observed z, so it must be on a summed
  // frame.
  const double z = std::clamp(predicted.z, predicted.first_frame + 0.5, predicted.end_frame - 0.5);
  column("panel", std::uint64_t{predicted.hit.panel});
  column("bbox", box_of(row));
  column("xyzcal.px",
         Triple{point_px.x(), point_px.y(), row.experiment->scan ? z0 + predicted.z : 0});
  column("xyzcal.mm", position_mm_rad(row, s1, predicted.z));
  column("xyzobs.px.value", Triple{sums.x, sums.y, z0 + z});
  column("xyzobs.px.variance", Triple{});
  column("xyzobs.mm.value", position_mm_rad(row, row.panel().ray_to({sums.x, sums.y}), z));
  column("xyzobs.mm.variance", Triple{});

  const double intensity = sums.intensity / row.gain;
  const double variance = sums.variance / (row.gain * row.gain);
  const double signal_pixels = sums.signal_pixels * (predicted.end_frame - predicted.first_frame);
  column("intensity.sum.value", intensity);
  column("intensity.sum.variance", variance);
  column("background.sum.value", sums.background / row.gain);
  column("background.sum.variance", std::max(variance - std::abs(intensity), 0.0));
  column("background.mean", sums.background / row.gain / signal_pixels);
  column("num_pixels.foreground", static_cast<std::int32_t>(signal_pixels));
  column("num_pixels.background", static_cast<std::int32_t>(sums.background_pixels));
  column("num_pixels.background_used", static_cast<std::int32_t>(sums.background_pixels));
  column("num_pixels.valid", static_cast<std::int32_t>(signal_pixels + sums.background_pixels));
}

struct ReflColumn {
  std::string_view name;
  std::string_view type;
  std::string bytes;
};

// What MessagePack's packer writes to.
struct PackedBytes {
  void write(const char* data, std::size_t size) { bytes.append(data, size); }

  std::string bytes;
};

// [TAG, version, {identifiers: {id: text}, nrows: n, data: {name: [type, [n, bytes]]}}]
std::string pack_table(const WrittenList& list, std::uint64_t row_count,
                       std::span<const ReflColumn> columns) {
  PackedBytes packed;
  msgpack::packer<PackedBytes> packer(packed);
  const auto pack_text = [&](std::string_view text) {
    packer.pack_str(text.size()).pack_str_body(text.data(), text.size());
  };
  packer.pack_array(3);
  pack_text("dials::af::reflection_table");
  packer.pack_int(kReflVersion).pack_map(3);
  pack_text("identifiers");
  packer.pack_map(list.lattices.size());
  for (const auto& [experiment, lattice] : list.lattices) {
    packer.pack_int(lattice.id);
    pack_text(lattice.identifier);
  }
  pack_text("nrows");
  packer.pack_uint64(row_count);
  pack_text("data");
  packer.pack_map(columns.size());
  for (const auto& [name, type, bytes] : columns) {
    limits::require(static_cast<double>(bytes.size()), UINT32_MAX, "bytes in a column of a .refl");
    pack_text(name);
    packer.pack_array(2);
    pack_text(type);
    packer.pack_array(2).pack_uint64(row_count);
    packer.pack_bin(bytes.size()).pack_bin_body(bytes.data(), bytes.size());
  }
  return std::move(packed.bytes);
}

}  // namespace

std::string encode_refl(const WrittenList& list, std::span<const Integrated> reflections) {
  ReflContents contents;
  for (const auto& [experiment, lattice] : list.lattices)
    (experiment->scan ? contents.has_sweeps : contents.has_stills) = true;

  std::vector<ReflColumn> columns;
  const Integrated any{list.lattices.begin()->first, {{}, {0, {0, 0}}, Vector3d::Zero()}, {}};
  for_each_refl_column(any, {}, 0, contents, [&](std::string_view name, const auto& value) {
    columns.push_back({name, refl_type(value), {}});
  });
  std::uint64_t row_count = 0;
  for (const Integrated& row : reflections) {
    if (!row.is_summed()) continue;
    auto column = columns.begin();
    const auto append = [&](std::string_view, const auto& value) {
      (column++)->bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    for_each_refl_column(row, list.lattices.at(row.experiment), row_count++, contents, append);
  }
  return pack_table(list, row_count, columns);
}

}  // namespace braggbench::expt
