// Merged MTZ files, expanded to P1.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "experiment/structure/hkl.hpp"
#include "support/input_context.hpp"

namespace braggbench {

struct MtzAmplitudes {
  std::vector<Reflection> reflections;  // with all symmetry and Friedel mates
  std::array<double, 6> cell{};         // angstrom and radians
};

inline bool is_mtz(const InputFile& file) { return file.content.starts_with("MTZ "); }

// `labels` names one column, or those of F(+) and F(-). Without any, it takes the first anomalous
// pair of amplitudes, else the first amplitude, else likewise for intensities.
MtzAmplitudes read_mtz(const InputFile& file, const std::vector<std::string>& labels,
                       InputContext& context);

}  // namespace braggbench
