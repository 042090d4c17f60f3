// The options and results of the library's work on measured frames that have no lattices yet.
// docs/processing.md describes that work.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/integration.hpp"

namespace braggbench {

// Files of frames, or one DIALS experiment list.
using FrameFiles = std::vector<std::filesystem::path>;

struct SpotOptions {
  std::optional<double> gain{};  // by default the detector's
  SpotCriteria criteria{};       // their gain is ignored
};

struct CrystalOptions {
  std::optional<std::array<double, 6>> cell{};  // in angstrom and degrees; by default it is found
  std::string space_group{};                    // by default P 1
  std::optional<std::uint32_t> max_lattices{};  // by default 3 on a still, and 1 on a sweep
  std::optional<double> max_cell_A{};           // the longest axis of a cell that is to be found
};

// The bytes of an experiment list, of DIALS's table and of a table in text.
struct SpotFiles {
  std::string expt;
  std::string refl;
  std::string tsv;
};

// A capture is one still or one sweep.
struct CaptureCounts {
  std::uint64_t all = 0;
  std::uint64_t sweeps = 0;
  std::uint64_t hits = 0;     // with spots enough to be tried
  std::uint64_t indexed = 0;  // with a lattice
  std::uint64_t spots = 0;
  std::vector<std::string> skipped{};  // why each frame that could not be used was left out
};

struct StrongSpots {
  CaptureCounts counts;
  SpotFiles files;
};

struct BravaisProposal {
  std::string lattice;      // such as "tP"
  std::string space_group;  // the lowest that has it
  std::array<double, 6> cell{};
  double obliquity_deg = 0;
  double rmsd_px = 0;  // of the spots, under its constraints
  bool is_best = false;
};

struct IndexedLattice {
  std::uint64_t capture = 0;
  std::array<double, 9> cell_A{};  // a, b and c, as the list holds them
  std::array<double, 6> cell{};
  std::uint64_t spots = 0;
  std::uint64_t spots_of_capture = 0;
  double rmsd_px = 0;
};

struct FoundCrystals {
  std::string space_group;
  std::vector<IndexedLattice> lattices;    // in the order of the list that is written
  std::vector<BravaisProposal> proposals;  // if no cell was given
};

struct IndexOptions {
  std::filesystem::path strong_file{};  // a .refl file; by default the spots are found
  SpotOptions spots{};
  CrystalOptions crystal{};
};

struct IndexedFrames {
  CaptureCounts counts;
  FoundCrystals crystals;
  SpotFiles files;
};

// For several processes that make the same call. The first writes the files and gets the result.
struct ProcessShare {
  int own = 0;
  int count = 1;
  std::string run_name{};  // the same in all, and unlike that of any other run
  std::function<void()> wait_for_all{};
};

struct ProcessOptions {
  SpotOptions spots{};
  CrystalOptions crystal{};
  std::uint32_t min_spots = 16;  // of a hit
  std::optional<double> dmin_A{};
  SpotWidths widths{};
  ProcessShare share{};
};

// The names of what is written into the folder.
inline constexpr std::array kProcessedFiles{"integrated.expt", "integrated.refl",
                                            "reflections.tsv"};

struct ResolutionShell {
  double dmax_A = 0;
  double dmin_A = 0;
  std::uint64_t reflections = 0;
  double mean_i_over_sigma = 0;
};

struct ProcessedFrames {
  CaptureCounts counts;
  FoundCrystals crystals;
  std::vector<ResolutionShell> shells;
  std::vector<std::uint32_t> spots_by_capture;
};

struct RefinedTile {
  std::string name;
  std::uint64_t spots = 0;  // that were used, or that it has if it was left alone
  bool is_refined = false;
  // The shift of its centre along x, y and z in mm, and then its turns about those in degrees.
  std::array<double, 6> moves{};
  std::array<double, 6> errors{};
  // For a picture, all in the plane of the first panel and in mm: the corners of its panels, and
  // each spot's observed less its predicted place, before and after.
  std::vector<std::array<double, 2>> corners_mm;
  std::array<std::vector<std::array<double, 2>>, 2> residuals_mm;
};

struct Metrology {
  std::string expt;  // the bytes of the refined list
  std::vector<RefinedTile> tiles;
  std::uint64_t crystals = 0;
  std::uint64_t indexed_spots = 0;
  std::uint64_t used_spots = 0;
  std::array<double, 2> rmsd_mm{};  // of those, before and after
};

}  // namespace braggbench
