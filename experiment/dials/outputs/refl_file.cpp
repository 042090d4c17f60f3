#include "experiment/dials/outputs/refl_file.hpp"

#include <algorithm>
#include <numbers>

namespace braggbench::expt {
namespace {

using refl::Triple;

// DIALS takes it from the cell that does not vary along the scan.
double static_d_A(const Integrated& row) {
  const auto [h, k, l] = row.prediction.index;
  return 1 / (row.experiment->crystal.direct_A.inverse() * Vector3d(h, k, l)).norm();
}

// Its frames, and the square round a disc as large as its mask.
refl::Box box_of(const Integrated& row) {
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
  column("flags", refl::kPredicted | refl::kSummed);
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
  column("xyzcal.mm", position_mm_rad(*row.experiment, row.panel(), s1, predicted.z));
  column("xyzobs.px.value", Triple{sums.x, sums.y, z0 + z});
  column("xyzobs.px.variance", Triple{});
  column("xyzobs.mm.value",
         position_mm_rad(*row.experiment, row.panel(), row.panel().ray_to({sums.x, sums.y}), z));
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

}  // namespace

refl::Triple position_mm_rad(const Experiment& experiment, const Panel& panel, const Vector3d& ray,
                             double z) {
  const Vector2d point_mm = panel.entry_mm(ray);
  return {point_mm.x(), point_mm.y(), experiment.scan ? experiment.scan->angle_rad(z) : 0};
}

ReflTable integrated_table(const WrittenList& list, std::span<const Integrated> reflections) {
  ReflTable table;
  ReflContents contents;
  for (const auto& [experiment, lattice] : list.lattices) {
    (experiment->scan ? contents.has_sweeps : contents.has_stills) = true;
    table.identifiers[lattice.id] = lattice.identifier;
  }
  std::vector<std::string*> columns;
  const Integrated any{list.lattices.begin()->first, {{}, {0, {0, 0}}, Vector3d::Zero()}, {}};
  for_each_refl_column(any, {}, 0, contents, [&]<class T>(const char* name, const T& /*value*/) {
    columns.push_back(&table.column_of<T>(name).bytes);
  });
  for (const Integrated& row : reflections) {
    if (!row.is_summed()) continue;
    auto column = columns.begin();
    const auto append = [&](const char* /*name*/, const auto& value) {
      (*column++)->append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    for_each_refl_column(row, list.lattices.at(row.experiment), table.row_count++, contents,
                         append);
  }
  return table;
}

}  // namespace braggbench::expt
