// The parameters of a request for spots, under the names that DIALS gives them.
#pragma once

#include "service/service.hpp"

namespace braggbench::service {

// From 1, with both ends.
struct FrameNumbers {
  std::uint32_t first = 1;
  std::uint32_t last = 1;
};

struct Scoring {
  // As in DIALS, the gain multiplies the panels', and the threshold is in photons of theirs.
  SpotCriteria criteria;
  std::optional<std::uint32_t> min_spot_size;  // by default it depends on the detector
  std::optional<double> dmin_A;
  std::optional<double> dmax_A;
  std::optional<FrameNumbers> scan_range;
  bool filters_ice = true;
  double ice_width_per_A2 = 0.004;

  bool wants_index = false;
  std::uint32_t indexing_min_spots = 10;
  CrystalOptions crystal{.max_lattices = 1};
};

// Each throws an InputError that names the parameter.
Scoring scoring_from(const Parameters& parameters);
std::uint32_t whole_in(const std::string& name, const std::string& value, std::uint32_t least,
                       std::uint32_t most);
bool truth_in(const std::string& name, const std::string& value);

// Removes a parameter, and returns its last value.
std::optional<std::string> take(Parameters& parameters, std::string_view name);

}  // namespace braggbench::service
