// From an experiment list to a reciprocal map and its transform.
#include <fmt/format.h>

#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/dials/map_geometry.hpp"

namespace braggbench {
namespace {

const expt::Experiment& lattice_to_map(const std::vector<expt::Experiment>& experiments,
                                       std::optional<std::uint32_t> lattice,
                                       const std::filesystem::path& expt_file, const Log& log) {
  if (!lattice) {
    if (experiments.size() > 1) {
      tell(log, fmt::format(
                    "warning: only the first of {} lattices is mapped; --lattice chooses another",
                    experiments.size()));
    }
    return experiments.front();
  }
  for (const expt::Experiment& experiment : experiments) {
    if (experiment.lattice == *lattice) return experiment;
  }
  reject("--lattice {}: {} has no such experiment with a crystal; the last is {}", *lattice,
         expt_file.string(), experiments.back().lattice);
}

// From the kernels' steps to the unit of the pixels.
void restore_unit(MappedFrames& mapped, double steps) {
  for (bb_voxel& voxel : mapped.map.storage()) voxel.counts /= steps;
  for (std::complex<double>& value : mapped.transform.storage()) value /= steps;
}

void tell_totals(ReciprocalGrid& grid, const Frames& frames, const Log& log) {
  bb_voxel total{};
  std::uint64_t voxels_hit = 0;
  for (const bb_voxel& voxel : grid.storage()) {
    total = {total.counts + voxel.counts, total.hits + voxel.hits};
    if (voxel.hits > 0) ++voxels_hit;
  }
  tell(log, fmt::format("{:.0f} of {:.0f} pixels, with {:.0f} counts, fell in {} voxels",
                        total.hits, frames.total_pixels(), total.counts, voxels_hit));
  if (voxels_hit == 0) tell(log, "warning: the map is empty; a larger --grid reaches further");
}

}  // namespace

MappedFrames Engine::map(const std::filesystem::path& expt_file, const MapOptions& options) {
  require_voxels_per_index(options.voxels_per_index);
  const Log& log = options_.log;
  InputContext context;
  const std::vector<expt::Experiment> experiments =
      expt::read_experiments_to_map(read_file(expt_file), context);
  tell_warnings(log, context.warnings());
  const expt::Experiment& experiment = lattice_to_map(experiments, options.lattice, expt_file, log);
  expt::require_images_exist(expt_file, expt::recording_of(experiment));

  const std::uint32_t n = options.voxels_per_index;
  const GridSize size =
      options.size.value_or(expt::covering_size(experiment, n, kMostDefaultVoxels));
  const expt::MapInput input = expt::map_input(experiment, {size, n});
  // Frames are streamed, so that memory does not grow with their number.
  const ReciprocalMap problem{{.layout = input.layout,
                               .reader = cancellable(input.reader, log),
                               .chunks = cancellable(input.chunks, log)},
                              input.geometry};
  tell(
      log,
      fmt::format(
          "using {} for {} frame(s) of lattice {}, into {} x {} x {} voxels: indices to {:g}, {:g} "
          "and {:g}",
          variant_for(ReciprocalMap::kKernel), experiment.images.size(), experiment.lattice,
          size[0], size[1], size[2], size[0] / 2.0 / n, size[1] / 2.0 / n, size[2] / 2.0 / n));

  MappedFrames mapped = map_frames(port_for(ReciprocalMap::kKernel), problem, log);
  restore_unit(mapped, input.steps);
  Eigen::Map<Matrix3d>(mapped.cell_A.data()) = experiment.crystal.direct_A.transpose();
  mapped.has_whole_counts = input.steps == 1;
  tell_totals(mapped.map, problem.frames, log);
  return mapped;
}

}  // namespace braggbench
