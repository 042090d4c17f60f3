#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "experiment/dials/outputs/map_file.hpp"

namespace braggbench::app {

int map(const MapArguments& arguments) {
  claim_named_outputs(arguments.outputs);
  for (const std::string& name : arguments.outputs)
    require_ending("--out", name, {".h5", ".hdf5", ".png"});

  Engine engine(arguments.engine);
  const MappedFrames mapped =
      with_progress("mapping", [&] { return engine.map(arguments.expt_file, arguments.options); });

  OutputFiles outputs;
  for (const std::string& name : arguments.outputs) {
    const auto encode = [&] {
      if (extension_of(name) == ".png") return draw_slices(mapped.map, mapped.transform);
      return encode_map_file(mapped.map, mapped.transform,
                             Matrix3d(mapped.cell_A.data()).transpose(), mapped.has_whole_counts);
    };
    outputs.add(name, with_progress("writing " + name, encode));
  }
  outputs.commit();
  return kSuccess;
}

}  // namespace braggbench::app
