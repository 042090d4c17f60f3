// Uploading the detector and the beam, and sorting sources into bundles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "model/experiment.h"
#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

// The pixels along each side of the smallest rectangle that holds every panel.
struct PanelExtent {
  std::uint32_t fast = 0;
  std::uint32_t slow = 0;
};

class ExperimentInputs {
 public:
  explicit ExperimentInputs(bb_context& context) : detector_arrays_(context), sources_(context) {}

  void load(const bb_detector& detector, const bb_beam& beam, std::uint64_t unchanged_parts) {
    const bb_detector before = detector_;
    detector_ = detector;
    if ((unchanged_parts & BB_PART_DETECTOR) != 0 && detector_arrays_.holds_copies()) {
      detector_.panels = before.panels;
      detector_.mask = before.mask;
    } else {
      detector_arrays_.clear();
      detector_.panels = detector_arrays_.place(detector.panels, detector.panel_count);
      detector_.mask = detector_arrays_.place(detector.mask, detector.pixel_count);
    }
    extent_ = {};
    std::for_each_n(detector.panels, detector.panel_count, [&](const bb_panel& panel) {
      extent_ = {std::max(extent_.fast, panel.fast_count),
                 std::max(extent_.slow, panel.slow_count)};
    });
    sources_.clear();
    beam_ = beam;
    beam_.sources = sources_.place(beam.sources, beam.source_count);
  }

  // Their pointers are the device's.
  [[nodiscard]] const bb_detector& detector() const { return detector_; }
  [[nodiscard]] const bb_beam& beam() const { return beam_; }
  [[nodiscard]] PanelExtent extent() const { return extent_; }

 private:
  DeviceArrays detector_arrays_;
  DeviceArrays sources_;
  bb_detector detector_{};
  bb_beam beam_{};
  PanelExtent extent_;
};

// The sources that have any weight, in groups of equal key(source), each by falling wavelength.
template <class Key>
std::vector<std::vector<bb_source>> group_sources(const bb_beam& beam, const Key& key) {
  std::map<decltype(key(*beam.sources)), std::vector<bb_source>> by_key;
  std::for_each_n(beam.sources, beam.source_count, [&](const bb_source& source) {
    if (source.weight != 0) by_key[key(source)].push_back(source);
  });
  std::vector<std::vector<bb_source>> groups;
  for (auto& [unused, group] : by_key) {
    std::sort(group.begin(), group.end(), [](const bb_source& a, const bb_source& b) {
      return a.wavelength_A > b.wavelength_A;
    });
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace braggbench::ports
