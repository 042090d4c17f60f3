#include "validate/problem_inputs.hpp"

#include <algorithm>
#include <cstring>

#include "support/input_error.hpp"
#include "datasets/problem_data.hpp"

namespace braggbench {
namespace {

class InputCollector {
 public:
  explicit InputCollector(ProblemInputs& inputs) : inputs_(inputs) {}

  void add(const bb_simulation& problem) {
    add_structs("bb_simulation", &problem, 1, problem.detector, problem.beam, problem.crystal);
    add(*problem.detector);
    add(*problem.beam);
    const bb_crystal& crystal = *problem.crystal;
    add_structs("crystal", &crystal, 1, crystal.tables, crystal.domains);
    add_structs("domains", crystal.domains, std::size_t{9} * crystal.domain_count);
    for (const bb_structure_factors& table : std::span(crystal.tables, crystal.table_count)) {
      add_structs("tables", &table, 1, table.amplitudes);
      add_structs("amplitudes", table.amplitudes,
                  static_cast<std::size_t>(table.count[0]) * table.count[1] * table.count[2]);
    }
  }

  void add(const bb_background& problem) {
    add_structs("bb_background", &problem, 1, problem.detector, problem.beam, problem.scatterers,
                problem.base.host);
    add(*problem.detector);
    add(*problem.beam);
    for (const bb_scatterer& one : std::span(problem.scatterers, problem.scatterer_count)) {
      add_structs("scatterers", &one, 1, one.nodes_per_A, one.amplitudes);
      add_structs("nodes_per_A", one.nodes_per_A, one.node_count);
      add_structs("amplitudes", one.amplitudes, one.node_count);
    }
    add_image<double>("base", problem.base, problem.detector->pixel_count);
  }

  void add(const bb_noise& problem) {
    add_structs("bb_noise", &problem, 1, problem.means.host);
    add_image<double>("means", problem.means, problem.count);
  }

  void add(const bb_direct_sum& problem) {
    add_structs("bb_direct_sum", &problem, 1, problem.species, problem.atoms, problem.copies,
                problem.symmetry, problem.indices, problem.cell_shifts);
    add_structs("species", problem.species, problem.species_count);
    add_structs("copies", problem.copies, problem.copy_count);
    add_structs("symmetry", problem.symmetry, problem.symmetry_count);
    add_structs("cell_shifts", problem.cell_shifts, std::size_t{3} * problem.cell_shift_count);
    add_structs("indices", problem.indices, 3 * problem.index_count);
    add_structs("atoms", problem.atoms, problem.atom_count);
  }

  void add(const bb_spot_finding& problem) {
    add_structs("bb_spot_finding", &problem, 1, problem.frames);
    add(*problem.frames);
  }

  void add(const bb_integration& problem) {
    add_structs("bb_integration", &problem, 1, problem.spot_finding, problem.predictions);
    add_structs("predictions", problem.predictions, problem.prediction_count);
    add(*problem.spot_finding);
  }

  void add(const bb_reciprocal_map& problem) {
    add_structs("bb_reciprocal_map", &problem, 1, problem.frames, problem.sensors, problem.poses);
    add_structs("sensors", problem.sensors, problem.frames->panel_count);
    add_structs("poses", problem.poses, problem.frames->frame_count);
    add(*problem.frames);
  }

  void add(const bb_fft& problem) {
    add_structs("bb_fft", &problem, 1, problem.voxels.host);
    add_image<bb_voxel>("voxels", problem.voxels, voxel_count(std::to_array(problem.size)));
  }

 private:
  void add(const bb_detector& detector) {
    add_structs("detector", &detector, 1, detector.panels, detector.mask);
    add_structs("panels", detector.panels, detector.panel_count);
    add_structs("mask", detector.mask, detector.pixel_count);
  }

  void add(const bb_beam& beam) {
    add_structs("beam", &beam, 1, beam.sources);
    add_structs("sources", beam.sources, beam.source_count);
  }

  // `reader` counts as a value, since it decides which frames are streamed.
  void add(const bb_frames& frames) {
    inputs_.frames = &frames;
    add_structs("frames", &frames, 1, frames.panels, frames.pixels.host);
    add_structs("panels", frames.panels, frames.panel_count);
    add_image<std::int32_t>("pixels", frames.pixels, frames.pixel_count * frames.frame_count);
  }

  // `pointers` are members of the first struct. The casts are sound, since no owner of a problem
  // holds its arrays as constants.
  template <class Struct, class... Pointer>
  void add_structs(const char* name, const Struct* first, std::size_t count,
                   const Pointer&... pointers) {
    if (first == nullptr) return;
    const std::span bytes = std::as_writable_bytes(std::span(const_cast<Struct*>(first), count));
    inputs_.parts.push_back(
        {name,
         bytes,
         {static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&pointers) -
                                   bytes.data())...}});
  }

  template <class Element>
  void add_image(const char* name, const bb_input& image, std::size_t count) {
    if (image.host == nullptr) return;
    add_structs(name, static_cast<const Element*>(image.host), count);
    inputs_.image = const_cast<bb_input*>(&image);
    inputs_.image_bytes = inputs_.parts.back().bytes;
  }

  ProblemInputs& inputs_;
};

// Calls write(offset, size) for each stretch of the part that holds no address.
template <class Write>
void for_each_stretch_of_values(const InputPart& part, const Write& write) {
  std::vector<std::size_t> ends = part.pointer_offsets;
  std::sort(ends.begin(), ends.end());
  ends.push_back(part.bytes.size());
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    if (end > start) write(start, end - start);
    start = end + sizeof(void*);
  }
}

}  // namespace

ProblemInputs::ProblemInputs(std::string_view kernel, const void* problem) {
  InputCollector collector(*this);
  if (kernel == "simulation") {
    collector.add(*static_cast<const bb_simulation*>(problem));
  } else if (kernel == "background") {
    collector.add(*static_cast<const bb_background*>(problem));
  } else if (kernel == "noise") {
    collector.add(*static_cast<const bb_noise*>(problem));
  } else if (kernel == "direct_sum") {
    collector.add(*static_cast<const bb_direct_sum*>(problem));
  } else if (kernel == "spot_finding") {
    collector.add(*static_cast<const bb_spot_finding*>(problem));
  } else if (kernel == "integration") {
    collector.add(*static_cast<const bb_integration*>(problem));
  } else if (kernel == "reciprocal_map") {
    collector.add(*static_cast<const bb_reciprocal_map*>(problem));
  } else if (kernel == "fft") {
    collector.add(*static_cast<const bb_fft*>(problem));
  } else {
    reject("there is no kernel named '{}'", kernel);
  }
}

double ProblemInputs::size_bytes() const {
  double total = 0;
  for (const InputPart& part : parts) total += static_cast<double>(part.bytes.size());
  return total;
}

void ProblemInputs::copy_values_from(const ProblemInputs& other) const {
  for (std::size_t n = 0; n < parts.size(); ++n) {
    for_each_stretch_of_values(parts[n], [&](std::size_t offset, std::size_t size) {
      std::memcpy(&parts[n].bytes[offset], &other.parts.at(n).bytes[offset], size);
    });
  }
}

void ProblemInputs::clear_values() const {
  for (const InputPart& part : parts) {
    for_each_stretch_of_values(part, [&](std::size_t offset, std::size_t size) {
      std::memset(&part.bytes[offset], 0, size);
    });
  }
}

std::uint64_t ProblemInputs::frames_read() const {
  if (frames == nullptr || frames->read_frame == nullptr) return 0;
  return static_cast<const Frames*>(frames->reader)->read_count();
}

double reference_terms(const Problem& problem) {
  const bb_frames* frames = ProblemInputs(problem).frames;
  return frames == nullptr ? problem.work().count
                           : static_cast<double>(frames->pixel_count) * frames->frame_count;
}

}  // namespace braggbench
