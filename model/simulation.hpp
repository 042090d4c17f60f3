// The problem of simulation.h, as a value that owns its arrays.
#pragma once

#include <array>
#include <cstdint>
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

  [[nodiscard]] std::uint32_t domain_count() const { return count_of(domains) / 9; }

  [[nodiscard]] View<bb_crystal> view() const {
    View view(settings);
    auto* table_views = view.make<std::vector<bb_structure_factors>>();
    for (const StructureFactors& table : tables) table_views->push_back(table.view());
    view.tables = table_views->data();
    view.table_count = count_of(tables);
    view.domains = domains.data();
    view.domain_count = domain_count();
    return view;
  }
};

struct Simulation {
  using CStruct = bb_simulation;
  static constexpr std::string_view kKernel = "simulation";

  bb_simulation settings{};
  Detector detector;
  Beam beam;
  Crystal crystal;

  [[nodiscard]] View<bb_simulation> view() const {
    View view(settings);
    view.detector = view.keep(detector.view());
    view.beam = view.keep(beam.view());
    view.crystal = view.keep(crystal.view());
    return view;
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    return {{ElementType::float64, detector.pixel_count()}};
  }
  [[nodiscard]] NominalWork work() const {
    return {ray_count(detector.view(), beam.view()) * crystal.settings.phi_count *
                crystal.domain_count(),
            "samples"};
  }
};

}  // namespace braggbench
