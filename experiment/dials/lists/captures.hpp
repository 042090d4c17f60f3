// The stills and sweeps that a command is given: files of frames, or one experiment list.
#pragma once

#include <memory>
#include <span>

#include "experiment/dials/lists/entries.hpp"
#include "experiment/dials/recorded_frames.hpp"
#include "formats/refl_table.hpp"

namespace braggbench::expt {

// One still or one sweep, without a crystal.
struct Capture {
  Entry entry;
  Experiment experiment;  // as `read_without_crystals` gives it
  // How a table of spots refers to it. Stills may share an experiment of a list.
  std::int32_t id = 0;
  double first_z = 0;          // at which its first frame starts
  bool is_identified = false;  // whether its identifier is that of the list given
};

class Captures {
 public:
  // `gain` replaces that of every panel, and any gain file.
  static std::unique_ptr<Captures> open(const std::vector<std::filesystem::path>& files,
                                        std::optional<double> gain, InputContext& context);
  Captures() = default;
  Captures(const Captures&) = delete;
  Captures& operator=(const Captures&) = delete;
  virtual ~Captures() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual bool is_sweep(std::size_t number) const = 0;
  // It may read the header, and throws an InputError if that is damaged. Several threads may call
  // it.
  [[nodiscard]] virtual Capture at(std::size_t number, FrameCache& cache) const = 0;
  // The capture of a spot that a table gives with this id and z. `identifier` may be empty.
  [[nodiscard]] virtual std::optional<std::size_t> holder_of(std::int32_t id,
                                                             const std::string& identifier,
                                                             double z) const = 0;
};

// For each row of a table, which has these points, its capture if it has one.
std::vector<std::optional<std::size_t>> holders_of(const ReflTable& table,
                                                   std::span<const refl::Triple> points,
                                                   const Captures& captures);

bool is_list(const std::filesystem::path& file);

// The two kinds of input.
std::unique_ptr<Captures> captures_in_list(const InputFile& list, std::optional<double> gain,
                                           InputContext& context);
std::unique_ptr<Captures> captures_in_files(const std::vector<std::filesystem::path>& files,
                                            std::optional<double> gain);

Json scan_of(std::int64_t first_image, std::int64_t count, double start_deg, double step_deg);

}  // namespace braggbench::expt
