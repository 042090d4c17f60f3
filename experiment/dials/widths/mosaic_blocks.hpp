// The mosaic blocks of a still, from how far its strong spots lie off the Ewald sphere.
#pragma once

#include <cstddef>
#include <span>

#include "experiment/dials/expt_file.hpp"
#include "model/spot_finding.h"

namespace braggbench::expt {

struct MosaicBlocks {
  double half_mosaicity_rad = 0;
  double domain_size_A = 0;
  std::size_t spot_count = 0;  // 0 if there were too few
};

// With too few spots, it gives what DIALS predicts with for a crystal without blocks.
MosaicBlocks estimate_mosaic_blocks(const Experiment& still, std::span<const bb_spot> spots);

}  // namespace braggbench::expt
