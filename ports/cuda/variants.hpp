// The variants of each kernel, from the file of that name.
#pragma once

#include <vector>

#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports::cuda {

std::vector<bb_variant> simulation_variants();
std::vector<bb_variant> background_variants();
std::vector<bb_variant> noise_variants();
std::vector<bb_variant> direct_sum_variants();
std::vector<bb_variant> spot_finding_variants();
std::vector<bb_variant> integration_variants();
std::vector<bb_variant> reciprocal_map_variants();
std::vector<bb_variant> fft_variants();

}  // namespace braggbench::ports::cuda
