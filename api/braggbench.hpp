// The braggbench library, which docs/library.md describes.
//
// It never forks, exits, prints or handles a signal. Bad input is an InputError, and a port that
// cannot run or that fails is a PortError.
#pragma once

#include <complex>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/processing.hpp"
#include "model/direct_sum.hpp"
#include "model/exposure.hpp"
#include "model/grids.hpp"
#include "model/indexing.hpp"
#include "model/integration.hpp"
#include "model/noise.hpp"
#include "runtime/status.hpp"
#include "support/errors.hpp"

namespace braggbench {

struct Log {
  // Gets each warning and note, as one line.
  std::function<void(const std::string& message)> on_message{};
  // Asked before each kernel and each frame, perhaps by several threads. If it returns true, the
  // call throws Cancelled.
  std::function<bool()> is_cancelled{};
  // If it is set, a long simulation or direct sum is done in pieces. After each, this gets the
  // share of the whole that is done, and `is_cancelled` is asked.
  std::function<void(double share)> on_progress{};
  // Perhaps on several threads.
  std::function<void()> on_frame_read{};
};

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("the work was cancelled") {}
};

struct EngineOptions {
  std::string port{};  // NAME_OR_PATH[:VARIANT]; by default the fastest that is available
  int device = 0;
  int threads = 0;  // by default the port's choice
  Log log{};
};

struct ExposureOptions {
  std::string model = "physical";         // or "nanobragg" or "cctbx"
  std::string structure_file{};           // a PDB or CIF file, in place of -hkl and -cell
  std::vector<std::string> background{};  // each as for --background, such as "water:0.1"
};

// Give either the indices or the resolution.
struct SumOptions {
  std::vector<FractionalIndex> indices{};
  std::optional<double> dmin_A{};
  std::optional<double> energy_eV{};  // for f' and f''
};

// Panel follows panel, and within a panel row follows row.
struct Image {
  std::vector<double> photons;
  std::vector<std::uint32_t> counts;  // empty without noise
};

// One of many images of an exposure.
struct Shot {
  std::optional<std::array<double, 9>> cell_A{};  // a, b and c, in place of the crystal's own
  std::optional<NoiseStream> noise{};
  bool stays_on_device = false;
};

// A shot's photons as doubles or, with noise, its counts as std::uint32_t. They may outlive the
// engine, and be released on any thread.
struct ShotImage {
  std::shared_ptr<void> pixels;
  std::uint32_t memory = BB_HOST_MEMORY;
  int device = 0;
};

// The files that the command `integrate` can write.
enum class IntegrationFile { tsv, refl, expt, mtz, png, spots_tsv };

struct IntegrationOptions {
  std::optional<double> dmin_A{};  // by default the detector's limit
  std::optional<double> gain{};    // by default the detector's
  SpotWidths widths{};
  SpotCriteria criteria{};  // their gain is ignored
  std::set<IntegrationFile> files{};
  std::uint32_t pictured_frame = 1;  // the one that the PNG shows, from 1
};

// A row of the reflection table. The intensity and its variance are NaN unless the status is "ok".
struct IntegratedReflection {
  std::uint32_t lattice = 0;
  Miller index{};
  std::string_view status;
  double intensity = 0;
  double variance = 0;
  double correction = 1;  // the factor for Lorentz, polarisation and the sensor's efficiency
  double partiality = 1;
  double d_A = 0;
  std::uint32_t panel = 0;
  double x = 0;  // in pixels, like y
  double y = 0;
  double z = 0;  // in frames
};

struct Reflections {
  std::vector<IntegratedReflection> rows;        // by lattice, then by z
  std::map<IntegrationFile, std::string> files;  // the bytes of those that were asked for
};

// Without a size, no axis of a map is longer.
inline constexpr std::uint32_t kMostDefaultVoxels = 256;

struct MapOptions {
  std::optional<std::uint32_t> lattice{};  // by default the first
  std::optional<GridSize> size{};          // by default enough for the whole detector
  std::uint32_t voxels_per_index = GridShape().voxels_per_index;
};

struct MappedFrames {
  ReciprocalGrid map;
  PattersonGrid transform;
  std::array<double, 9> cell_A{};  // a, then b, then c
  bool has_whole_counts = true;
};

class ShotSeries;
class WorkingPort;
using SumSolver = std::function<std::vector<std::complex<double>>(const DirectSum&)>;

// One port on one device, for one thread at a time. The port is opened when it is first needed.
class Engine {
 public:
  explicit Engine(EngineOptions options = {});
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  // These two read files, and describe work that the next two do. The result may be changed first.
  // `flags` are nanoBragg's; a file name with blanks stands in double quotes.
  [[nodiscard]] Exposure exposure(std::string_view flags, const ExposureOptions& options = {});
  [[nodiscard]] DirectSum direct_sum(const std::filesystem::path& structure_file,
                                     const SumOptions& options) const;

  Image simulate(const Exposure& exposure, std::optional<NoiseStream> noise = {});
  // The tables stay on the device from one call to the next, as long as the exposure is the same
  // object. It must not be changed meanwhile.
  ShotImage shoot(const std::shared_ptr<const Exposure>& exposure, const Shot& shot = {});
  // In electrons, one for each index. Unless the options name a variant, it takes the direct sum or
  // the gridded one, whichever is faster, and tells the log which.
  std::vector<std::complex<double>> structure_factors(const DirectSum& sum);

  FoundSpots find_spots(const SpotFinding& search);
  // For the pixels of all frames, where they lie.
  FoundSpots find_spots(const FrameLayout& layout, std::span<const std::int32_t> pixels,
                        const SpotCriteria& criteria = {});
  // Both take a DIALS experiment list.
  Reflections integrate(const std::filesystem::path& expt_file,
                        const IntegrationOptions& options = {});
  MappedFrames map(const std::filesystem::path& expt_file, const MapOptions& options = {});

  // For each frame, the lattices of the kernel "indexing", each in the setting of the problem's
  // cell.
  std::vector<std::vector<CellAxes>> find_lattices(const Indexing& problem);
  // These do the work of the commands that have their names, and tell `on_progress` how far it is.
  // With a list, the spots' ids are those of that new list.
  StrongSpots spots(const FrameFiles& files, const SpotOptions& options = {},
                    bool with_list = false);
  IndexedFrames index(const FrameFiles& files, const IndexOptions& options = {});
  ProcessedFrames process(const FrameFiles& files, const std::filesystem::path& folder,
                          const ProcessOptions& options = {});
  [[nodiscard]] Metrology metrology(const std::filesystem::path& expt_file,
                                    const std::filesystem::path& refl_file,
                                    std::uint32_t level = 0) const;

  // The PORT:VARIANT that runs a kernel, such as "simulation".
  std::string variant_for(std::string_view kernel);

 private:
  const WorkingPort& port_for(std::string_view kernel);
  const WorkingPort& port_for(const Exposure& exposure);

  EngineOptions options_;
  std::shared_ptr<WorkingPort> port_;
  std::shared_ptr<ShotSeries> shots_;
  SumSolver table_sums_;  // for exposures that start from a structure
  bool has_told_of_pieces_ = false;
};

}  // namespace braggbench
