// The dispersion threshold, connected spots and their centroids. docs/kernels.md has the rules.
#pragma once

#include "model/spot_finding.hpp"

namespace braggbench::reference {

FoundSpots find_spots(const bb_spot_finding& problem);

}  // namespace braggbench::reference
