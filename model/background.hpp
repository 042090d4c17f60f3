// Owners of the arrays behind background.h.
#pragma once

#include <utility>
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
  Detector detector;
  Beam beam;
  std::vector<Scatterer> scatterers;
  std::vector<double> base;  // empty, or an image to add to
};

class BackgroundProblem final : public Problem {
 public:
  explicit BackgroundProblem(Background background)
      : owned_(std::move(background)),
        detector_(owned_.detector.view()),
        beam_(owned_.beam.view()) {
    for (const auto& [curve, molecules] : owned_.scatterers) {
      scatterers_.push_back(
          {curve.nodes_per_A.data(), curve.amplitudes.data(), curve.nodes_per_A.size(), molecules});
    }
    view_.struct_size = sizeof view_;
    view_.detector = &detector_;
    view_.beam = &beam_;
    view_.scatterers = scatterers_.data();
    view_.scatterer_count = static_cast<std::uint32_t>(scatterers_.size());
    view_.base.host = owned_.base.empty() ? nullptr : owned_.base.data();
  }

  // Adds to an image that the caller keeps alive, on the host or on a port's device.
  void set_base(bb_input base) { view_.base = base; }
  [[nodiscard]] const bb_background& view() const { return view_; }

  [[nodiscard]] std::string kernel() const override { return "background"; }
  [[nodiscard]] const void* c_struct() const override { return &view_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override {
    return {{ElementType::float64, detector_.pixel_count}};
  }
  [[nodiscard]] NominalWork work() const override {
    return {ray_count(detector_, beam_) * view_.scatterer_count, "samples"};
  }

 private:
  Background owned_;
  std::vector<bb_scatterer> scatterers_;
  bb_detector detector_;
  bb_beam beam_;
  bb_background view_{};
};

}  // namespace braggbench
