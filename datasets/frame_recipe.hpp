// What generated frames look like. docs/files.md explains each key and gives its default.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/text/toml_section.hpp"

namespace braggbench {

// Lengths are in pixels along a fast axis, and x and y are the laboratory's, from the beam.
using PlanePoint = std::array<double, 2>;
using PixelCounts = std::array<std::uint32_t, 2>;  // fast, slow

struct DetectorRecipe {
  std::vector<PixelCounts> sizes;  // the panels take them in turn
  std::uint32_t panel_count = 1;
  double pixel_aspect = 1;  // slow step over fast step
  double misalignment_rad = 0;
  PixelCounts module_size{UINT32_MAX / 2, UINT32_MAX / 2};
  PixelCounts module_gap{};
  double bad_fraction = 0;
  double masked_fraction = 0;
  double hot_fraction = 0;
  std::vector<std::int32_t> hot_values{1000};
  std::int32_t least_trusted = 0;
  std::int32_t most_trusted = (1 << 20) - 1;
  double gain = 1;
  double pedestal = 0;
  double read_noise = 0;
};

struct LatticeRecipe {
  std::uint32_t count = 1;  // on each still
  std::uint32_t blank_count = 0;
  double spacing = 30;
  std::optional<double> first_spacing;  // of lattice 0
  double photons = 1000;
  double falloff = 3;
  PlanePoint sigma{1, 0.8};
  bool is_radial = false;  // sigma is along and across the direction from the beam
  double widening = 1;     // sigma at the furthest corner, over that at the beam
  PlanePoint shift{0.6, -0.4};
  double scatter = 0.1;
  double rocking_sigma_frames = 0.7;
  double period_frames = 20;
};

// Scattering that nothing predicts. A radius of 0 makes a blob.
struct Ring {
  PlanePoint centre{};
  double radius = 0;
  double sigma = 1;
  double peak_photons = 0;
};

struct FrameRecipe {
  std::uint64_t seed = 1;
  std::uint32_t frame_count = 1;
  bool is_sweep = false;
  double background_photons = 2;
  DetectorRecipe detector;
  LatticeRecipe lattices;
  std::vector<Ring> rings;

  // Each use of random numbers has a seed of its own.
  enum class Use { panels, nets, spots, faults, hot_pixels, photons, read_noise, count };
  [[nodiscard]] std::uint64_t seed_for(Use use) const {
    return seed * static_cast<std::uint64_t>(Use::count) + static_cast<std::uint64_t>(use);
  }
};

// The keys for generated frames that stand at the top level of a case.
std::vector<std::string> frame_recipe_keys();
FrameRecipe read_frame_recipe(const TomlSection& file);

}  // namespace braggbench
