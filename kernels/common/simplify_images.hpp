// The ways to make a detector and a beam smaller or plainer.
#pragma once

#include <algorithm>

#include "kernels/common/crop.hpp"
#include "model/experiment.hpp"
#include "support/geometry.hpp"

namespace braggbench {

template <class Data>
void crop_image(Data& data, Crop<bb_panel>::Axis axis, std::size_t first, std::size_t end) {
  Detector& detector = data.detector;
  const Crop crop(detector.panels, axis, first, end, [](bb_panel& panel, double i, double j) {
    store(Vector3d(panel.origin_m) +
              panel.pixel_size_m * (i * Vector3d(panel.fast) + j * Vector3d(panel.slow)),
          panel.origin_m);
  });
  crop.apply_to(detector.mask, detector.pixel_count());
  if constexpr (requires { data.base; }) crop.apply_to(data.base, detector.pixel_count());
  detector.panels = crop.panels;
}

template <class Data>
void add_detector_ways(const Data& data, Simplifications<Data>& ways) {
  Crop<bb_panel>::list_sizes(ways, data.detector.panels, crop_image<Data>);
  const bb_detector& settings = data.detector.settings;
  ways.feature("a mask", !data.detector.mask.empty(), [](Data& to) { to.detector.mask.clear(); });
  ways.feature("oversampling", settings.oversample > 1,
               [](Data& to) { to.detector.settings.oversample = 1; });
  ways.feature("several sensor layers", settings.layer_count > 1,
               [](Data& to) { to.detector.settings.layer_count = 1; });
  ways.feature("a thick sensor", settings.layer_thickness_m > 0, [](Data& to) {
    to.detector.settings.layer_thickness_m = 0;
    to.detector.settings.layer_count = 1;
  });
  ways.feature("a curved detector", settings.curvature != BB_FLAT,
               [](Data& to) { to.detector.settings.curvature = BB_FLAT; });
  ways.feature("another solid angle", settings.solid_angle != BB_SOLID_ANGLE_AT_DEPTH,
               [](Data& to) { to.detector.settings.solid_angle = BB_SOLID_ANGLE_AT_DEPTH; });
}

template <class Data>
void add_beam_ways(const Data& data, Simplifications<Data>& ways) {
  ways.list(
      "sources", data, [](auto& in) -> auto& { return in.beam.sources; });
  const std::vector<bb_source>& sources = data.beam.sources;
  const auto any_source = [&](auto has) {
    return std::any_of(sources.begin(), sources.end(), has);
  };
  const Vector3d direction(sources.front().direction);
  ways.feature("divergence", any_source([&](const bb_source& one) {
                 return Vector3d(one.direction) != direction;
               }),
               [direction](Data& to) {
                 for (bb_source& source : to.beam.sources) store(direction, source.direction);
               });
  ways.feature("source weights", any_source([](const bb_source& one) { return one.weight != 1; }),
               [](Data& to) {
                 for (bb_source& source : to.beam.sources) source.weight = 1;
               });
  const bb_beam& settings = data.beam.settings;
  ways.feature("polarisation", settings.apply_polarisation != 0,
               [](Data& to) { to.beam.settings.apply_polarisation = 0; });
  ways.feature("a Kahn factor", settings.apply_polarisation != 0 && settings.kahn_factor != 0,
               [](Data& to) { to.beam.settings.kahn_factor = 0; });
}

}  // namespace braggbench
