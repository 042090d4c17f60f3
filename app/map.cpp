#include "app/map.hpp"

#include <algorithm>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "experiment/dials/outputs/map_file.hpp"
#include "experiment/dials/map_geometry.hpp"
#include "experiment/dials/outputs/map_picture.hpp"
#include "api/mapping.hpp"

namespace braggbench::app {
namespace {

const expt::Experiment& lattice_to_map(const MapArguments& arguments,
                                       const std::vector<expt::Experiment>& experiments) {
  if (!arguments.lattice) {
    if (experiments.size() > 1) {
      say(fmt::format("warning: only the first of {} lattices is mapped; --lattice chooses another",
                      experiments.size()));
    }
    return experiments.front();
  }
  for (const expt::Experiment& experiment : experiments) {
    if (experiment.lattice == *arguments.lattice) return experiment;
  }
  reject("--lattice {}: {} has no such experiment with a crystal; the last is {}",
         *arguments.lattice, arguments.expt_file, experiments.back().lattice);
}

// From the kernels' steps to the unit of the pixels.
void restore_unit(MappedFrames& mapped, double steps) {
  for (bb_voxel& voxel : mapped.map.storage()) voxel.counts /= steps;
  for (std::complex<double>& value : mapped.transform.storage()) value /= steps;
}

void say_totals(ReciprocalGrid& grid, const Frames& frames) {
  bb_voxel total{};
  std::uint64_t voxels_hit = 0;
  for (const bb_voxel& voxel : grid.storage()) {
    total = {total.counts + voxel.counts, total.hits + voxel.hits};
    if (voxel.hits > 0) ++voxels_hit;
  }
  say(fmt::format("{:.0f} of {:.0f} pixels, with {:.0f} counts, fell in {} voxels", total.hits,
                  frames.total_pixels(), total.counts, voxels_hit));
  if (voxels_hit == 0) say("warning: the map is empty; a larger --grid reaches further");
}

}  // namespace

int map(const MapArguments& arguments) {
  claim_named_outputs(arguments.outputs);
  InputContext context;
  const std::vector<expt::Experiment> experiments =
      expt::read_experiments_to_map(read_file(arguments.expt_file), context);
  say_warnings(context.warnings());
  const expt::Experiment& experiment = lattice_to_map(arguments, experiments);
  expt::require_images_exist(arguments.expt_file, expt::recording_of(experiment));
  for (const std::string& name : arguments.outputs)
    require_ending("--out", name, {".h5", ".hdf5", ".png"});
  const std::uint32_t n = arguments.voxels_per_index;
  const GridSize size =
      arguments.size.value_or(expt::covering_size(experiment, n, kMostDefaultVoxels));
  const expt::MapInput input = expt::map_input(experiment, {size, n});
  // Frames are streamed, so that memory does not grow with their number.
  const ReciprocalMapProblem problem(std::make_shared<Frames>(input.layout, input.reader),
                                     input.geometry);

  const WorkingPort port(arguments.port, problem.kernel(), arguments.device);
  say(fmt::format(
      "using {} for {} frame(s) of lattice {}, into {} x {} x {} voxels: indices to {:g}, {:g} "
      "and {:g}",
      port.name_for(problem.kernel()), experiment.images.size(), experiment.lattice, size[0],
      size[1], size[2], size[0] / 2.0 / n, size[1] / 2.0 / n, size[2] / 2.0 / n));
  MappedFrames mapped = with_progress("mapping", [&] { return map_frames(port, problem); });
  restore_unit(mapped, input.steps);
  if (!mapped.note.empty()) say(mapped.note);

  OutputFiles outputs;
  for (const std::string& name : arguments.outputs) {
    outputs.add(name, with_progress("writing " + name, [&] {
                  return extension_of(name) == ".png"
                             ? draw_slices(mapped.map, mapped.transform)
                             : encode_map_file(mapped.map, mapped.transform,
                                               experiment.crystal.direct_A, input.steps == 1);
                }));
  }
  outputs.commit();
  say_totals(mapped.map, problem.frames());
  return kSuccess;
}

}  // namespace braggbench::app
