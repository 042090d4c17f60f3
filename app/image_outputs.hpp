// The files that `simulate` writes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/commands.hpp"
#include "experiment/nanobragg/exposure.hpp"

namespace braggbench::app {

bool is_discarded(const std::filesystem::path& path);

class ImageOutputs {
 public:
  // Refuses, before any work is done, a file that cannot be written or would replace another.
  ImageOutputs(const SimulateArguments& arguments, const Flags& flags, const Detector& detector);

  [[nodiscard]] bool needs_noise() const;
  void write(const Exposure& exposure, const Image& image) const;
  // Of a sweep, whose frames go to SweepOutputs.
  void write_dump(const Exposure& exposure) const;

 private:
  enum class Format { floats, smv, noise_smv, pgm, png, nexus, noise_nexus, dump };
  struct File {
    Format format;
    std::string flag;
    std::string path;
  };

  void keep_files_of_sweep();
  void add_dump();

  const Flags& flags_;
  std::vector<File> files_;
};

}  // namespace braggbench::app
