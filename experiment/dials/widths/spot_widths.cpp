#include "experiment/dials/widths/spot_widths.hpp"

#include <cmath>

#include "experiment/dials/widths/mosaic_blocks.hpp"
#include "experiment/dials/widths/rocking_width.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

bool lacks_width(const Lattice& lattice) {
  const Experiment& experiment = *lattice.experiment;
  const Crystal& crystal = experiment.crystal;
  return std::isnan(experiment.scan ? experiment.scan->sigma_m_rad
                                    : crystal.half_mosaicity_rad + crystal.domain_size_A);
}

std::string formula_of(const WidthByResolution& width) {
  return fmt::format("sqrt({:.4g}^2 + ({:.4g} d)^2)", width.mosaic_rad * kDegreesPerRadian,
                     width.node_per_A * kDegreesPerRadian);
}

std::string fill_in_sweep(Experiment& sweep, std::uint32_t first_frame, const SpotSearch& search) {
  const RockingWidth width = estimate_rocking_width(sweep, first_frame, search);
  sweep.scan->sigma_m_rad = width.sigma_m_rad;
  sweep.scan->width_by_resolution = width.by_resolution;
  std::string message =
      fmt::format("lattice {}: sigma_m is {:.4g} degrees, estimated from {} strong spots",
                  sweep.lattice, width.sigma_m_rad * kDegreesPerRadian, width.spot_count);
  if (width.by_resolution)
    message += fmt::format("; it grows with d, so {} is used", formula_of(*width.by_resolution));
  return message;
}

std::string fill_in_still(Experiment& still, std::uint32_t frame, const SpotSearch& search) {
  const MosaicBlocks blocks =
      estimate_mosaic_blocks(still, search.spots_on({frame, frame + 1}).spots);
  Crystal& crystal = still.crystal;
  if (std::isnan(crystal.half_mosaicity_rad))
    crystal.half_mosaicity_rad = blocks.half_mosaicity_rad;
  if (std::isnan(crystal.domain_size_A)) crystal.domain_size_A = blocks.domain_size_A;
  return fmt::format(
      "lattice {}: the half mosaicity is {:.4g} degrees and the domain size {:.0f} angstrom, {}",
      still.lattice, crystal.half_mosaicity_rad * kDegreesPerRadian, crystal.domain_size_A,
      blocks.spot_count > 0 ? fmt::format("estimated from {} strong spots", blocks.spot_count)
                            : "as in DIALS, since it has too few strong spots for an estimate");
}

}  // namespace

std::vector<std::string> estimate_spot_widths(const Recording& recording, const SpotSearch& search,
                                              std::span<Experiment> experiments) {
  std::vector<std::string> messages;
  for (const Lattice& lattice : recording.lattices) {
    if (!lacks_width(lattice)) continue;
    Experiment& experiment = experiments[lattice.experiment - experiments.data()];
    messages.push_back(experiment.scan ? fill_in_sweep(experiment, lattice.first_frame, search)
                                       : fill_in_still(experiment, lattice.first_frame, search));
  }
  return messages;
}

std::vector<std::string> widen_profiles(const Recording& recording, const SpotSearch& search,
                                        std::span<Experiment> experiments) {
  std::vector<std::string> messages;
  for (const Lattice& lattice : recording.lattices) {
    Experiment& sweep = experiments[lattice.experiment - experiments.data()];
    if (!sweep.scan || !sweep.scan->has_profile) continue;
    std::optional<WidthByResolution>& width = sweep.scan->width_by_resolution;
    try {
      width = estimate_rocking_width(sweep, lattice.first_frame, search).by_resolution;
    } catch (const NoRockingWidth&) {
      continue;  // nothing speaks against the profile
    }
    if (!width) continue;
    messages.push_back(
        fmt::format("lattice {}: sigma_m grows with d, so {} degrees is used beside the profile's",
                    sweep.lattice, formula_of(*width)));
  }
  return messages;
}

}  // namespace braggbench::expt
