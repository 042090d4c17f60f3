#include "experiment/dials/outputs/reflection_table.hpp"

#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/text/number_text.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

// Calls column(name, value) for each in turn. NaN stands where a value does not apply.
template <class Column>
void for_each_column(const Integrated& row, Column column) {
  const Prediction& predicted = row.prediction;
  const bb_reflection& sums = row.sums;
  const std::optional<Scan>& scan = row.experiment->scan;
  const auto if_summed = [&](double value) { return row.is_summed() ? value : NAN; };
  const auto if_has_mask = [&](double value) { return sums.signal_pixels > 0 ? value : NAN; };
  const double z0 = z_of_frame_zero(*row.experiment);

  column("lattice", row.experiment->lattice);
  column("h", predicted.index[0]);
  column("k", predicted.index[1]);
  column("l", predicted.index[2]);
  column("intensity", if_summed(sums.intensity));
  column("variance", if_summed(sums.variance));
  column("status", row.status());
  column("corrected_intensity", if_summed(sums.intensity * predicted.correction()));
  column("corrected_variance", if_summed(sums.variance * std::pow(predicted.correction(), 2)));
  column("partiality", predicted.partiality);
  column("lp", predicted.lorentz_polarisation);
  column("qe", predicted.efficiency);
  column("d", predicted.d_A);
  column("panel", predicted.hit.panel);
  column("x", predicted.hit.point_px.x());
  column("y", predicted.hit.point_px.y());
  column("z", z0 + predicted.z);
  column("z0", z0 + predicted.first_frame);
  column("z1", z0 + predicted.end_frame);
  column("phi_deg", scan ? kDegreesPerRadian * scan->angle_rad(predicted.z) : NAN);
  column("zeta", scan ? predicted.zeta : NAN);
  column("entering", scan ? static_cast<double>(predicted.is_entering) : NAN);
  column("delta_psi_deg", scan ? NAN : kDegreesPerRadian * predicted.delta_psi_rad);
  column("mask_x", if_has_mask(sums.x));
  column("mask_y", if_has_mask(sums.y));
  column("mask_pixels", if_has_mask(sums.signal_pixels));
  column("background", if_summed(sums.background));
  column("background_pixels", if_summed(sums.background_pixels));
}

}  // namespace

double z_of_frame_zero(const Experiment& experiment) {
  return experiment.scan ? static_cast<double>(experiment.scan->first_image - 1) : 0;
}

std::string encode_reflections_tsv(std::span<const Integrated> reflections) {
  std::string text;
  const Experiment any{};
  for_each_column({&any, {}, {}}, [&](std::string_view name, auto) { (text += name) += '\t'; });
  text.back() = '\n';
  for (const Integrated& row : reflections) {
    for_each_column(row, [&]<class Value>(std::string_view, Value value) {
      if constexpr (std::is_floating_point_v<Value>) {
        append_cells(text, std::array<double, 1>{value});
      } else {
        fmt::format_to(std::back_inserter(text), "{}\t", value);
      }
    });
    text.back() = '\n';
  }
  return text;
}

std::string encode_spot_rows(const Recording& recording, std::span<const bb_spot> spots) {
  // A spot is indexed on the first lattice of its still, or on the one that spans its sweep.
  std::vector<const Lattice*> lattice_of_frame(recording.images.size());
  for (const Lattice& lattice : recording.lattices) {
    if (lattice_of_frame[lattice.first_frame] != nullptr) continue;
    std::fill_n(lattice_of_frame.begin() + lattice.first_frame, lattice.experiment->images.size(),
                &lattice);
  }
  std::string text;
  for (const bb_spot& spot : spots) {
    const Lattice& lattice = *lattice_of_frame.at(static_cast<std::size_t>(spot.z));
    const Experiment& experiment = *lattice.experiment;
    const double z = spot.z - lattice.first_frame;
    const Vector3d index =
        fractional_index(experiment, static_cast<std::uint32_t>(spot.panel), {spot.x, spot.y}, z);
    const std::array values{
        spot.panel,       spot.x,      spot.y,   z_of_frame_zero(experiment) + z,
        spot.pixel_count, spot.counts, index[0], index[1],
        index[2]};
    fmt::format_to(std::back_inserter(text), "{}\t{:.10g}\n", experiment.lattice,
                   fmt::join(values, "\t"));
  }
  return text;
}

}  // namespace braggbench::expt
