// nanoBragg's command line, as data. docs/commands.md describes each flag.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/simulation.h"
#include "support/input_context.hpp"
#include "support/units.hpp"

namespace braggbench {

using Triple = std::array<double, 3>;

enum class Convention { mosflm, denzo, adxv, xds, dials, custom };
enum class Pivot { beam, sample };

struct GridFlags {
  std::optional<double> range;
  std::optional<double> step;
  std::optional<int> count;
};

struct CrystalFlags {
  std::optional<std::array<double, 6>> cell;  // angstrom and radians
  std::string matrix_file;
  std::string hkl_file;
  std::string dump_file = "Fdump.bin";
  double default_amplitude = 0;
  std::optional<bool> interpolate;
  Triple misset_rad{};
  bool random_misset = false;
  std::optional<int> misset_seed;
  std::array<int, 3> cell_count{1, 1, 1};
  Triple size_m{};  // 0 where not given
  std::uint32_t shape = BB_SQUARE;
  double fudge = 1;
  double mosaic_spread_rad = 0;
  std::optional<int> mosaic_domains;
  int mosaic_seed = 12345678;
  std::optional<double> phi_rad;
  GridFlags phi_steps_rad;
};

struct BeamFlags {
  std::optional<double> wavelength_A;
  GridFlags dispersion;  // as a fraction
  GridFlags horizontal_divergence_rad;
  GridFlags vertical_divergence_rad;
  bool round_divergence = true;
  std::string source_file;
  double fluence_per_m2 = 1.2593201528622709e29;
  double flux_per_s = 0;
  double exposure_s = 1;
  double size_m = 1e-4;
  double kahn_factor = 0;
  bool apply_polarisation = true;
};

// Pairs are fast and slow, or X and Y.
struct DetectorFlags {
  using Pair = std::array<std::optional<double>, 2>;

  Convention convention = Convention::mosflm;
  Pivot pivot = Pivot::beam;
  std::optional<double> pixel_size_m;
  std::array<double, 2> size_m{0.1024, 0.1024};
  std::array<std::optional<int>, 2> pixel_count;
  std::optional<double> distance_m;
  std::optional<double> close_distance_m;
  Pair beam_centre_m;
  Pair close_point_m;
  Pair origin_pixels;
  Triple rotation_rad{};
  double two_theta_rad = 0;

  // Used in the custom convention only.
  Triple fast{0, 0, 1};
  Triple slow{0, -1, 0};
  Triple normal{1, 0, 0};
  Triple beam{1, 0, 0};
  Triple polar_axis{0, 0, 1};
  Triple spindle{0, 0, 1};
  Triple two_theta_axis{0, 1, 0};

  double thickness_m = 0;
  std::optional<double> attenuation_length_m;  // 0: transparent, which stands for a thin sensor
  std::optional<int> layer_count;
  bool curved = false;
  bool point_pixel = false;
  std::optional<int> oversample;
  std::array<int, 4> region{-1, -1, -1, -1};  // i_min, i_max, j_min, j_max; negative for no bound
  std::string mask_file;
  std::string header_file;
};

struct OutputFlags {
  std::string float_file = "floatimage.bin";
  std::string smv_file = "intimage.img";
  std::string noise_file = "noiseimage.img";
  std::string pgm_file = "image.pgm";
  bool noise = true;
  bool pgm = true;
  double scale = 0;  // 0: automatic, like the next
  double pgm_scale = 0;
  double adc_offset = 40;
  std::optional<int> seed;
  bool print_all_pixels = false;
  std::optional<std::array<int, 2>> print_pixel;
  bool progress = true;
};

struct Flags {
  CrystalFlags crystal;
  BeamFlags beam;
  DetectorFlags detector;
  OutputFlags output;
  double dmin_A = 0;
  double water_size_m = 0;
  bool oversample_omega = false;
  bool oversample_polar = false;
  bool oversample_thick = false;

  // The flags that were given, each under its main name.
  std::set<std::string, std::less<>> given;
  // The same flags and their values, with input files named as they were found.
  std::vector<std::string> words;

  // Warns of each of `names` that was given.
  void warn_unused(InputContext& context, std::initializer_list<std::string_view> names,
                   std::string_view why) const;
};

// Adds to `flags`; a later flag overrides an earlier one. Input files are relative to `folder`.
void parse_flags(const std::vector<std::string>& words, const std::filesystem::path& folder,
                 Flags& flags);

}  // namespace braggbench
