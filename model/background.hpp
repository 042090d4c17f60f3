// The problem of background.h, as a value that owns its arrays.
#pragma once

#include <vector>

#include "model/background.h"
#include "model/experiment.hpp"
#include "model/problem.hpp"

namespace braggbench {

struct ScatteringCurve {
  std::vector<double> nodes_per_A;  // sin(theta) / lambda
  std::vector<double> amplitudes;
};

struct Scatterer {
  ScatteringCurve curve;
  double molecules = 0;
};

struct Background {
  using CStruct = bb_background;
  static constexpr std::string_view kKernel = "background";

  Detector detector;
  Beam beam;
  std::vector<Scatterer> scatterers;
  std::vector<double> base;  // empty, or an image to add to

  [[nodiscard]] View<bb_background> view() const {
    View<bb_background> view;
    view.detector = view.keep(detector.view());
    view.beam = view.keep(beam.view());
    auto* curves = view.make<std::vector<bb_scatterer>>();
    for (const auto& [curve, molecules] : scatterers) {
      curves->push_back(
          {curve.nodes_per_A.data(), curve.amplitudes.data(), curve.nodes_per_A.size(), molecules});
    }
    view.scatterers = curves->data();
    view.scatterer_count = count_of(scatterers);
    view.base.host = base.empty() ? nullptr : base.data();
    return view;
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    return {{ElementType::float64, detector.pixel_count()}};
  }
  [[nodiscard]] NominalWork work() const {
    return {ray_count(detector.view(), beam.view()) * count_of(scatterers), "samples"};
  }
};

}  // namespace braggbench
