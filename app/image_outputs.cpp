#include "app/image_outputs.hpp"

#include <algorithm>

#include "app/console.hpp"
#include "app/output_names.hpp"
#include "experiment/nanobragg/float_image.hpp"
#include "experiment/nanobragg/integer_images.hpp"
#include "experiment/nanobragg/nexus.hpp"
#include "experiment/structure/hkl.hpp"
#include "support/file_guard.hpp"
#include "support/input_error.hpp"

namespace braggbench::app {

namespace fs = std::filesystem;

bool is_discarded(const fs::path& path) { return identity_of(path) == "/dev/null"; }

ImageOutputs::ImageOutputs(const SimulateArguments& arguments, const Flags& flags,
                           const Detector& detector)
    : flags_(flags) {
  const OutputFlags& output = flags.output;
  files_ = {{Format::floats, "-floatfile", output.float_file},
            {Format::smv, "-intfile", output.smv_file},
            {Format::noise_smv, "-noisefile", output.noise ? output.noise_file : ""},
            {Format::pgm, "-pgmfile", output.pgm ? output.pgm_file : ""},
            {Format::png, "--png", arguments.png_file},
            {Format::nexus, "--nexus", arguments.nexus_file},
            {Format::noise_nexus, "--nexus-noise", arguments.nexus_noise_file}};
  std::erase_if(files_, [](const File& file) { return file.path.empty(); });
  const bool is_sweep = arguments.sweep.frame_count > 0;
  if (is_sweep) keep_files_of_sweep();
  if (!(arguments.nexus_file + arguments.nexus_noise_file).empty())
    require_flat_for_nexus(detector);

  if (flags.given.contains("-hkl") &&
      ((arguments.recipe.case_name.empty() && !is_sweep) || flags.given.contains("-dump"))) {
    add_dump();
  }
  std::vector<fs::path> paths;
  paths.reserve(files_.size());
  for (const File& file : files_) paths.emplace_back(file.path);
  claim_outputs(paths);
  require_ending("--png", arguments.png_file, {".png"});
  require_ending("--nexus", arguments.nexus_file, {".nxs", ".nx5", ".h5", ".hdf5"});
  require_ending("--nexus-noise", arguments.nexus_noise_file, {".nxs", ".nx5", ".h5", ".hdf5"});
}

void ImageOutputs::keep_files_of_sweep() {
  std::erase_if(files_, [&](const File& file) {
    if (file.format == Format::nexus || file.format == Format::noise_nexus) return false;
    if (file.format == Format::png || flags_.given.contains(file.flag))
      reject("{} holds one image; with --frames give --nexus-noise or --nexus", file.flag);
    return true;
  });
  if (files_.empty()) reject("--frames needs --nexus-noise FILE or --nexus FILE");
  for (const File& file : files_) {
    std::error_code ignored;
    if (fs::is_other(file.path, ignored) && !is_discarded(file.path))
      reject("{} {}: a sweep cannot be written to a pipe or a device", file.flag, file.path);
  }
}

// A dump that nobody asked for does not stop a run in a read-only folder.
void ImageOutputs::add_dump() {
  const std::string& path = flags_.crystal.dump_file;
  refuse_to_replace_input(path);
  try {
    require_writable(path);
    files_.push_back({Format::dump, "-dump", path});
  } catch (const InputError& error) {
    if (flags_.given.contains("-dump")) throw;
    say(fmt::format("warning: {}", error.what()));
  }
}

bool ImageOutputs::needs_noise() const {
  return std::any_of(files_.begin(), files_.end(), [](const File& file) {
    return file.format == Format::noise_smv || file.format == Format::noise_nexus;
  });
}

void ImageOutputs::write_dump(const Exposure& exposure) const {
  for (const File& file : files_) {
    if (file.format == Format::dump)
      write_file(file.path, encode_dump(exposure.spots.value().crystal.tables.front()));
  }
}

void ImageOutputs::write(const Exposure& exposure, const Image& image) const {
  const IntegerImages integers(flags_, exposure.facts, exposure.detector, image.photons);
  const auto encode = [&](Format format) {
    switch (format) {
      case Format::floats: return encode_float_image(image.photons);
      case Format::smv: return integers.smv();
      case Format::noise_smv: return integers.noise_smv(image.counts);
      case Format::pgm: return integers.pgm();
      case Format::png: return integers.png();
      case Format::nexus: return encode_nexus(exposure.facts, exposure.detector, image.photons);
      case Format::noise_nexus:
        return encode_nexus(exposure.facts, exposure.detector, image.counts);
      case Format::dump: break;
    }
    return encode_dump(exposure.spots.value().crystal.tables.front());
  };
  OutputFiles outputs;
  std::string names;
  for (const File& file : files_) {
    const bool comes_from_floats =
        file.format == Format::floats || file.format == Format::smv || file.format == Format::pgm;
    if (comes_from_floats && !is_discarded(file.path))
      require_float32_range(image.photons, file.path);
    outputs.add(file.path, encode(file.format));
    names += (names.empty() ? "" : ", ") + file.path;
  }
  outputs.commit();
  say("wrote " + names);
  for (const File& file : files_) {
    if (is_discarded(file.path)) continue;
    Clipping lost;
    if (file.format == Format::smv) lost = integers.smv_clipping();
    if (file.format == Format::noise_smv) lost = integers.noise_smv_clipping(image.counts);
    if (file.format == Format::noise_nexus) lost.add_counts(image.counts, image.photons, INT32_MAX);
    if (lost.pixels > 0) say(lost.warning(file.path));
  }
}

}  // namespace braggbench::app
