// Owners of the arrays behind simulation.h.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "model/experiment.hpp"
#include "model/problem.hpp"
#include "model/simulation.h"

namespace braggbench {

using Miller = std::array<std::int32_t, 3>;

struct StructureFactors {
  Miller first{};
  Miller count{};
  std::vector<double> amplitudes;

  [[nodiscard]] std::size_t position(const Miller& index) const {
    std::size_t position = 0;
    for (int axis = 0; axis < 3; ++axis) {
      position = position * count[axis] + (index[axis] - first[axis]);
    }
    return position;
  }

  [[nodiscard]] bb_structure_factors view() const {
    return {amplitudes.data(), {first[0], first[1], first[2]}, {count[0], count[1], count[2]}};
  }
};

struct Crystal {
  bb_crystal settings{};
  std::vector<StructureFactors> tables;
  std::vector<double> domains;  // nine numbers each
};

struct Simulation {
  bb_simulation settings{};
  Detector detector;
  Beam beam;
  Crystal crystal;
};

class SimulationProblem final : public Problem {
 public:
  explicit SimulationProblem(Simulation simulation)
      : owned_(std::move(simulation)),
        detector_(owned_.detector.view()),
        beam_(owned_.beam.view()),
        crystal_(owned_.crystal.settings),
        view_(owned_.settings) {
    for (const StructureFactors& table : owned_.crystal.tables) tables_.push_back(table.view());
    crystal_.struct_size = sizeof crystal_;
    crystal_.tables = tables_.data();
    crystal_.table_count = static_cast<std::uint32_t>(tables_.size());
    crystal_.domains = owned_.crystal.domains.data();
    crystal_.domain_count = static_cast<std::uint32_t>(owned_.crystal.domains.size() / 9);
    view_.struct_size = sizeof view_;
    view_.detector = &detector_;
    view_.beam = &beam_;
    view_.crystal = &crystal_;
  }

  [[nodiscard]] const Simulation& simulation() const { return owned_; }
  [[nodiscard]] const bb_simulation& view() const { return view_; }

  [[nodiscard]] std::string kernel() const override { return "simulation"; }
  [[nodiscard]] const void* c_struct() const override { return &view_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override {
    return {{ElementType::float64, detector_.pixel_count}};
  }
  [[nodiscard]] NominalWork work() const override {
    return {ray_count(detector_, beam_) * crystal_.phi_count * crystal_.domain_count, "samples"};
  }

 private:
  Simulation owned_;
  std::vector<bb_structure_factors> tables_;
  bb_detector detector_;
  bb_beam beam_;
  bb_crystal crystal_;
  bb_simulation view_;
};

}  // namespace braggbench
