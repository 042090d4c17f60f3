#include "experiment/dials/outputs/spot_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiment/dials/outputs/refl_file.hpp"
#include "formats/text/number_text.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

using refl::Triple;

// Of a spot's strong pixels, each counted once.
struct SpotExtent {
  refl::Box box{INT32_MAX, INT32_MIN, INT32_MAX, INT32_MIN, INT32_MAX, INT32_MIN};
  Triple squares{};  // of the distances from the centroid
};

std::vector<SpotExtent> extents_of(const FrameLayout& layout, const FoundSpots& found) {
  std::vector<SpotExtent> extents(found.spots.size());
  for (const bb_strong_pixel& pixel : found.pixels) {
    if (pixel.spot == BB_NO_SPOT) continue;
    const bb_spot& spot = found.spots.at(pixel.spot);
    const bb_frame_panel& panel = layout.panels.at(static_cast<std::size_t>(spot.panel));
    const std::uint64_t element = pixel.element - panel.first_pixel;
    const refl::Index place{static_cast<std::int32_t>(element % panel.fast_count),
                            static_cast<std::int32_t>(element / panel.fast_count),
                            static_cast<std::int32_t>(pixel.frame)};
    const Triple centroid{spot.x, spot.y, spot.z};
    SpotExtent& extent = extents[pixel.spot];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      extent.box.at(2 * axis) = std::min(extent.box.at(2 * axis), place.at(axis));
      extent.box.at(2 * axis + 1) = std::max(extent.box.at(2 * axis + 1), place.at(axis) + 1);
      extent.squares.at(axis) += std::pow(place.at(axis) + 0.5 - centroid.at(axis), 2);
    }
  }
  return extents;
}

// As in `integrate`, text gives every still z = 0.5.
double z_in_text(const Capture& capture, double z) {
  return capture.experiment.scan ? capture.first_z + z : z;
}

Triple triple_of(const Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

// The columns that dials.index adds to every spot.
void add_observed(const Spotted& spotted, ReflTable& table) {
  const Experiment& experiment = spotted.capture.experiment;
  const std::vector<Triple> variances = table.columns.contains("xyzobs.px.variance")
                                            ? table.values<Triple>("xyzobs.px.variance")
                                            : std::vector(table.row_count, Triple{1, 1, 1});
  const double step_rad = experiment.scan ? experiment.scan->step_rad : 0;
  for (std::size_t row = 0; row < spotted.spots.size(); ++row) {
    const Spot& spot = spotted.spots[row];
    const Sighting sighting(experiment, spot);
    const Panel& panel = *sighting.panel;
    const Vector3d s1 = sighting.s0_per_A.norm() * panel.ray_to(spot.point_px);
    const Vector3d scale(panel.pixel_mm.x(), panel.pixel_mm.y(), step_rad);
    table.set("xyzobs.mm.value", row, position_mm_rad(experiment, panel, s1, spot.z));
    table.set("xyzobs.mm.variance", row,
              triple_of(to_vector(variances[row]).cwiseProduct(scale.cwiseAbs2())));
    table.set("s1", row, triple_of(s1));
    table.set("rlp", row, triple_of(sighting.spot_per_A));
    table.set("entering", row, s1.dot(sighting.s0_per_A.cross(sighting.axis)) < 0);
    table.set("id", row, std::int32_t{-1});
    table.set("flags", row, refl::kStrong);
    table.set("miller_index", row, refl::Index{});
    table.set("xyzcal.px", row, Triple{});
    table.set("xyzcal.mm", row, Triple{});
  }
}

}  // namespace

ReflTable strong_table(const Capture& capture, const FrameLayout& layout, const FoundSpots& found,
                       double gain) {
  ReflTable table;
  table.row_count = found.spots.size();
  const auto set_columns = [&](const auto& set, const bb_spot& spot, SpotExtent extent) {
    const double photons = spot.counts / gain;
    // As in DIALS, it is that of the mean of the photons, and that of a place within a pixel.
    Triple variances{};
    for (std::size_t axis = 0; axis < 3; ++axis)
      variances.at(axis) =
          extent.squares.at(axis) / spot.pixel_count / std::max(photons, 1.0) + 1.0 / 12;
    extent.box[4] += static_cast<std::int32_t>(capture.first_z);
    extent.box[5] += static_cast<std::int32_t>(capture.first_z);
    set("id", capture.id);
    set("flags", refl::kStrong);
    set("panel", static_cast<std::uint64_t>(spot.panel));
    set("bbox", extent.box);
    set("xyzobs.px.value", Triple{spot.x, spot.y, capture.first_z + spot.z});
    set("xyzobs.px.variance", variances);
    set("intensity.sum.value", photons);
    set("intensity.sum.variance", std::abs(photons));
    set("n_signal", static_cast<std::int32_t>(spot.pixel_count));
  };
  set_columns([&]<class T>(const char* name, const T&) { table.column_of<T>(name); },
              {0, 0, 0, 0, 1, 0}, {{}, {}});
  const std::vector<SpotExtent> extents = extents_of(layout, found);
  for (std::size_t row = 0; row < extents.size(); ++row)
    set_columns([&](const char* name, const auto& value) { table.set(name, row, value); },
                found.spots[row], extents[row]);
  return table;
}

Spotted spotted_from(Capture capture, ReflTable table) {
  const auto points = table.values<Triple>("xyzobs.px.value");
  const auto panels = table.values<std::uint64_t>("panel");
  const std::vector<double> counts = table.columns.contains("intensity.sum.value")
                                         ? table.values<double>("intensity.sum.value")
                                         : std::vector<double>(table.row_count);
  const Experiment& experiment = capture.experiment;
  const std::vector<Panel>& detector = experiment.detector->panels();
  std::vector<Spot> spots;
  for (std::size_t row = 0; row < points.size(); ++row) {
    const auto [x, y, table_z] = points[row];
    const double z = experiment.scan ? table_z - capture.first_z : 0.5;
    // A centroid over a background that was subtracted may lie a little outside.
    constexpr double kMargin = 10;
    const auto is_within = [](double value, std::size_t count) {
      return value > -kMargin && value < static_cast<double>(count) + kMargin;
    };
    if (panels[row] >= detector.size() || !is_within(x, detector[panels[row]].fast_count) ||
        !is_within(y, detector[panels[row]].slow_count) ||
        !is_within(z, experiment.images.size())) {
      reject(
          "{} has a spot at ({:g}, {:g}, {:g}) of panel {}, outside the frames of experiment {}; "
          "it belongs to other frames",
          table.source, x, y, table_z, panels[row], capture.id);
    }
    spots.push_back({static_cast<std::uint32_t>(panels[row]),
                     {x, y},
                     z,
                     std::isfinite(counts[row]) ? counts[row] : 0});
  }
  return {std::move(capture), std::move(table), std::move(spots)};
}

std::string strong_rows(const Capture& capture, std::span<const bb_spot> spots) {
  std::string text;
  for (const bb_spot& spot : spots) {
    const std::array values{spot.panel,       spot.x,     spot.y, z_in_text(capture, spot.z),
                            spot.pixel_count, spot.counts};
    append_cells(text, values);
    (text += std::to_string(capture.id)) += '\n';
  }
  return text;
}

Entry entry_with(const Spotted& spotted, std::size_t lattice) {
  Entry entry = spotted.capture.entry;
  entry.set("crystal", json_of(spotted.lattices[lattice].crystal));
  if (lattice > 0) entry.rename(fmt::format("{}+{}", entry.identifier, lattice));
  return entry;
}

void IndexedFiles::add(const Spotted& spotted) {
  if (spotted.lattices.empty()) return;
  const Capture& capture = spotted.capture;
  const std::optional<Scan>& scan = capture.experiment.scan;
  ReflTable own = spotted.table;
  add_observed(spotted, own);
  for (std::size_t lattice = 0; lattice < spotted.lattices.size(); ++lattice) {
    const Entry entry = entry_with(spotted, lattice);
    const ListBuilder::Place place = list.add(entry);
    table.identifiers[place.id] = entry.identifier;
    for (std::size_t row = 0; row < own.row_count; ++row)
      own.set("imageset_id", row, place.imageset_id);
    for (const auto& [row, index, foreseen] : spotted.lattices[lattice].spots) {
      const Spot& spot = spotted.spots[row];
      const Panel& panel = capture.experiment.detector->panels()[spot.panel];
      const double z = scan ? spot.z + foreseen.turn_rad / scan->step_rad : 0;
      refl::Index whole{};
      Eigen::Vector3i::Map(whole.data()) = index.cast<int>();
      own.set("id", row, place.id);
      own.set("flags", row,
              refl::kStrong | refl::kPredicted | refl::kIndexed | refl::kUsedInRefinement);
      own.set("miller_index", row, whole);
      own.set("xyzcal.px", row,
              Triple{foreseen.point_px.x(), foreseen.point_px.y(), z_in_text(capture, z)});
      own.set("xyzcal.mm", row, position_mm_rad(capture.experiment, panel, foreseen.s1_per_A, z));
      if (!scan) own.set("delpsical.rad", row, foreseen.turn_rad);
      const std::array values{spot.point_px.x(),
                              spot.point_px.y(),
                              z_in_text(capture, spot.z),
                              spot.counts,
                              foreseen.point_px.x(),
                              foreseen.point_px.y(),
                              kDegreesPerRadian * foreseen.turn_rad};
      fmt::format_to(std::back_inserter(text), "{}\t{}\t{}\t{:.10g}\n", place.id,
                     fmt::join(whole, "\t"), spot.panel, fmt::join(values, "\t"));
    }
  }
  table.append(own);
}

}  // namespace braggbench::expt
