#include "experiment/nanobragg/flags.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "experiment/nanobragg/flag_values.hpp"

namespace braggbench {
namespace {

// Actions by flag. The first of a flag's names is its main one.
class FlagTable {
 public:
  struct Entry {
    std::string main_name;
    std::function<void()> action;
  };

  void add(std::initializer_list<const char*> names, const std::function<void()>& action) {
    for (const char* name : names) entries_[name] = {*names.begin(), action};
  }

  [[nodiscard]] const Entry& find(const std::string& word) const {
    const auto found = entries_.find(word);
    if (found != entries_.end()) return found->second;
    if (!word.starts_with('-') || parse_number(word)) {
      reject("'{}' is neither a flag nor the value of one", word);
    }
    std::vector<std::string> names;
    names.reserve(entries_.size());
    for (const auto& [name, entry] : entries_) names.push_back(name);
    reject("unknown flag {}{}", word, suggestion(word, names));
  }

 private:
  std::map<std::string, Entry> entries_;
};

double radians(double degrees) { return degrees / kDegreesPerRadian; }

// Omitted edges equal a, and omitted angles are right angles.
std::array<double, 6> read_cell(FlagValues& in) {
  const double a = in.positive();
  constexpr double kRight = std::numbers::pi / 2;
  std::array<double, 6> cell{a, a, a, kRight, kRight, kRight};
  for (int n = 1; n < 6 && in.next_is_number(); ++n) {
    cell[n] = n < 3 ? in.positive() : radians(in.positive());
  }
  return cell;
}

void add_crystal_flags(FlagTable& table, CrystalFlags& to, FlagValues& in) {
  table.add({"-hkl"}, [&] { to.hkl_file = in.input_file(); });
  table.add({"-dump"}, [&] { to.dump_file = in.input_file(); });
  table.add({"-default_F"}, [&] { to.default_amplitude = in.number(); });
  table.add({"-interpolate"}, [&] { to.interpolate = true; });
  table.add({"-nointerpolate"}, [&] { to.interpolate = false; });
  table.add({"-cell"}, [&] { to.cell = read_cell(in); });
  table.add({"-mat", "-matrix"}, [&] { to.matrix_file = in.input_file(); });
  table.add({"-misset"}, [&] {
    to.random_misset = in.accept("rand");
    for (double& angle : to.misset_rad) angle = to.random_misset ? 0 : radians(in.number());
  });
  table.add({"-misset_seed"}, [&] { to.misset_seed = in.integer(0); });
  table.add({"-N"}, [&] { to.cell_count.fill(in.integer(1)); });
  table.add({"-Na"}, [&] { to.cell_count[0] = in.integer(1); });
  table.add({"-Nb"}, [&] { to.cell_count[1] = in.integer(1); });
  table.add({"-Nc"}, [&] { to.cell_count[2] = in.integer(1); });
  table.add({"-xtalsize", "-xtal_size", "-samplesize", "-sample_size"},
            [&] { to.size_m.fill(in.not_negative() / 1000); });
  table.add({"-xtal_x", "-xtal_thick", "-sample_x", "-sample_thick"},
            [&] { to.size_m[0] = in.not_negative() / 1000; });
  table.add({"-xtal_y", "-xtal_width", "-sample_y", "-sample_width", "-width"},
            [&] { to.size_m[1] = in.not_negative() / 1000; });
  table.add({"-xtal_z", "-xtal_height", "-sample_z", "-sample_height", "-height"},
            [&] { to.size_m[2] = in.not_negative() / 1000; });
  table.add({"-square_xtal"}, [&] { to.shape = BB_SQUARE; });
  table.add({"-round_xtal"}, [&] { to.shape = BB_ROUND; });
  table.add({"-gauss_xtal"}, [&] { to.shape = BB_GAUSS; });
  table.add({"-tophat_spots", "-binary_spots"}, [&] { to.shape = BB_TOPHAT; });
  table.add({"-fudge"}, [&] { to.fudge = in.positive(); });
  table.add({"-mosaic", "-mosaicity", "-mosaic_spread"},
            [&] { to.mosaic_spread_rad = radians(in.not_negative()); });
  table.add({"-mosaic_domains"}, [&] { to.mosaic_domains = in.count(); });
  table.add({"-mosaic_seed"}, [&] { to.mosaic_seed = in.integer(0); });
  table.add({"-phi"}, [&] { to.phi_rad = radians(in.number()); });
  table.add({"-osc"}, [&] { to.phi_steps_rad.range = radians(in.not_negative()); });
  table.add({"-phistep"}, [&] { to.phi_steps_rad.step = radians(in.not_negative()); });
  table.add({"-phisteps"}, [&] { to.phi_steps_rad.count = std::max(in.integer(0), 1); });
}

void add_beam_flags(FlagTable& table, BeamFlags& to, FlagValues& in) {
  GridFlags& across = to.horizontal_divergence_rad;
  GridFlags& up = to.vertical_divergence_rad;
  table.add({"-lambda", "-wave", "-wavelength"}, [&] { to.wavelength_A = in.positive(); });
  table.add({"-energy"}, [&] { to.wavelength_A = kElectronVoltAngstrom / in.positive(); });
  table.add({"-dispersion"}, [&] { to.dispersion.range = in.not_negative() / 100; });
  table.add({"-dispsteps"}, [&] { to.dispersion.count = in.count(); });
  table.add({"-divergence"}, [&] { across.range = up.range = in.not_negative() / 1000; });
  table.add({"-hdivrange"}, [&] { across.range = in.not_negative() / 1000; });
  table.add({"-vdivrange"}, [&] { up.range = in.not_negative() / 1000; });
  table.add({"-hdivstep"}, [&] { across.step = in.not_negative() / 1000; });
  table.add({"-vdivstep"}, [&] { up.step = in.not_negative() / 1000; });
  table.add({"-divsteps"}, [&] { across.count = up.count = in.count(); });
  table.add({"-hdivsteps"}, [&] { across.count = in.count(); });
  table.add({"-vdivsteps"}, [&] { up.count = in.count(); });
  table.add({"-round_div"}, [&] { to.round_divergence = true; });
  table.add({"-square_div"}, [&] { to.round_divergence = false; });
  table.add({"-sourcefile"}, [&] { to.source_file = in.input_file(); });
  table.add({"-fluence"}, [&] { to.fluence_per_m2 = in.not_negative(); });
  table.add({"-flux"}, [&] { to.flux_per_s = in.not_negative(); });
  table.add({"-exposure"}, [&] { to.exposure_s = in.positive(); });
  table.add({"-beamsize"}, [&] { to.size_m = in.positive() / 1000; });
  table.add({"-polar"}, [&] {
    to.kahn_factor = in.number();
    in.require(std::abs(to.kahn_factor) <= 1, "a number from -1 to 1");
    to.apply_polarisation = true;
  });
  table.add({"-nopolar"}, [&] { to.apply_polarisation = false; });
}

void add_placement_flags(FlagTable& table, DetectorFlags& to, FlagValues& in) {
  const auto add_convention = [&](const char* name, Convention convention, Pivot pivot) {
    table.add({name}, [&to, convention, pivot] {
      to.convention = convention;
      to.pivot = pivot;
    });
  };
  add_convention("-mosflm", Convention::mosflm, Pivot::beam);
  add_convention("-denzo", Convention::denzo, Pivot::beam);
  add_convention("-adxv", Convention::adxv, Pivot::beam);
  add_convention("-xds", Convention::xds, Pivot::sample);
  add_convention("-dials", Convention::dials, Pivot::beam);

  const auto add_with_pivot = [&](const char* name, Pivot pivot, std::function<void()> action) {
    table.add({name}, [&to, pivot, action = std::move(action)] {
      action();
      to.pivot = pivot;
    });
  };
  add_with_pivot("-distance", Pivot::beam, [&] { to.distance_m = in.positive() / 1000; });
  add_with_pivot("-Xbeam", Pivot::beam, [&] { to.beam_centre_m[0] = in.number() / 1000; });
  add_with_pivot("-Ybeam", Pivot::beam, [&] { to.beam_centre_m[1] = in.number() / 1000; });
  add_with_pivot("-close_distance", Pivot::sample,
                 [&] { to.close_distance_m = in.positive() / 1000; });
  add_with_pivot("-Xclose", Pivot::sample, [&] { to.close_point_m[0] = in.number() / 1000; });
  add_with_pivot("-Yclose", Pivot::sample, [&] { to.close_point_m[1] = in.number() / 1000; });
  add_with_pivot("-ORGX", Pivot::sample, [&] { to.origin_pixels[0] = in.number(); });
  add_with_pivot("-ORGY", Pivot::sample, [&] { to.origin_pixels[1] = in.number(); });
  add_with_pivot("-twotheta", Pivot::sample, [&] { to.two_theta_rad = radians(in.number()); });
  table.add({"-pivot"}, [&] {
    const std::string& pivot = in.word();
    in.require(pivot == "beam" || pivot == "sample", "beam or sample");
    to.pivot = pivot == "beam" ? Pivot::beam : Pivot::sample;
  });
  table.add({"-detector_rotx"}, [&] { to.rotation_rad[0] = radians(in.number()); });
  table.add({"-detector_roty"}, [&] { to.rotation_rad[1] = radians(in.number()); });
  table.add({"-detector_rotz"}, [&] { to.rotation_rad[2] = radians(in.number()); });

  const auto add_vector = [&](const char* name, Triple* vector) {
    table.add({name}, [&to, &in, vector] {
      const Triple value = in.triple();
      if (vector != nullptr) *vector = value;
      to.convention = Convention::custom;
    });
  };
  add_vector("-fdet_vector", &to.fast);
  add_vector("-sdet_vector", &to.slow);
  add_vector("-odet_vector", &to.normal);
  add_vector("-beam_vector", &to.beam);
  add_vector("-polar_vector", &to.polar_axis);
  add_vector("-spindle_axis", &to.spindle);
  add_vector("-twotheta_axis", &to.two_theta_axis);
  add_vector("-pix0_vector", nullptr);
}

void add_sensor_flags(FlagTable& table, DetectorFlags& to, FlagValues& in) {
  table.add({"-pixel", "-pixelsize", "-pixel_size"},
            [&] { to.pixel_size_m = in.positive() / 1000; });
  table.add({"-detsize"}, [&] { to.size_m.fill(in.positive() / 1000); });
  table.add({"-detsize_f"}, [&] { to.size_m[0] = in.positive() / 1000; });
  table.add({"-detsize_s"}, [&] { to.size_m[1] = in.positive() / 1000; });
  table.add({"-detpixels"}, [&] { to.pixel_count.fill(in.integer(1)); });
  table.add({"-detpixels_f", "-detpixels_x"}, [&] { to.pixel_count[0] = in.integer(1); });
  table.add({"-detpixels_s", "-detpixels_y"}, [&] { to.pixel_count[1] = in.integer(1); });
  table.add({"-detector_thick"}, [&] { to.thickness_m = in.not_negative() * 1e-6; });
  table.add({"-detector_abs", "-detector_absorb"},
            [&] { to.attenuation_length_m = in.accept("inf") ? 0 : in.not_negative() * 1e-6; });
  table.add({"-detector_thicksteps", "-thicksteps"}, [&] { to.layer_count = in.count(); });
  table.add({"-curved_det", "-curved_detector"}, [&] { to.curved = true; });
  table.add({"-point_pixel"}, [&] { to.point_pixel = true; });
  table.add({"-oversample"}, [&] { to.oversample = in.count(); });
  table.add({"-roi"}, [&] {
    to.region = {in.integer(), in.integer(), in.integer(), in.integer()};
  });
  table.add({"-mask"}, [&] { to.mask_file = in.input_file(); });
  table.add({"-img"}, [&] { to.header_file = in.input_file(); });
}

void add_output_flags(FlagTable& table, OutputFlags& to, FlagValues& in) {
  table.add({"-floatfile", "-floatimage"}, [&] { to.float_file = in.file_name(); });
  table.add({"-intfile", "-intimage"}, [&] { to.smv_file = in.file_name(); });
  table.add({"-noisefile", "-noiseimage"}, [&] {
    to.noise_file = in.file_name();
    to.noise = true;
  });
  table.add({"-pgmfile", "-pgmimage"}, [&] {
    to.pgm_file = in.file_name();
    to.pgm = true;
  });
  table.add({"-pgmscale"}, [&] {
    to.pgm_scale = in.not_negative();
    to.pgm = true;
  });
  table.add({"-nonoise"}, [&] { to.noise = false; });
  table.add({"-nopgm"}, [&] { to.pgm = false; });
  table.add({"-scale"}, [&] { to.scale = in.not_negative(); });
  table.add({"-adc"}, [&] { to.adc_offset = in.number(); });
  table.add({"-seed"}, [&] { to.seed = in.integer(); });
  table.add({"-printout"}, [&] { to.print_all_pixels = true; });
  table.add({"-printout_pixel"}, [&] { to.print_pixel = {in.integer(0), in.integer(0)}; });
  table.add({"-progress"}, [&] { to.progress = true; });
  table.add({"-noprogress"}, [&] { to.progress = false; });
}

void add_other_flags(FlagTable& table, Flags& to, FlagValues& in) {
  table.add({"-dmin"}, [&] { to.dmin_A = in.not_negative(); });
  table.add({"-water"}, [&] { to.water_size_m = in.not_negative() / 1e6; });
  table.add({"-oversample_omega"}, [&] { to.oversample_omega = true; });
  table.add({"-oversample_polar"}, [&] { to.oversample_polar = true; });
  table.add({"-oversample_thick"}, [&] { to.oversample_thick = true; });
  // nanoBragg reads these and then does nothing with them.
  for (const char* name : {"-stol", "-4stol", "-Q", "-stolout"}) {
    table.add({name}, [&] { in.input_file(); });
  }
  table.add({"-density", "-sample_density"}, [&] { in.number(); });
  table.add({"-MW", "-molecular_weight"}, [&] { in.number(); });
  table.add({"-coherent"}, [] {});
}

}  // namespace

void Flags::warn_unused(InputContext& context, std::initializer_list<std::string_view> names,
                        std::string_view why) const {
  for (const std::string_view name : names) {
    if (given.contains(name)) context.warn("{} has no effect {}", name, why);
  }
}

void parse_flags(const std::vector<std::string>& words, const std::filesystem::path& folder,
                 Flags& flags) {
  FlagValues in(words, folder);
  FlagTable table;
  add_crystal_flags(table, flags.crystal, in);
  add_beam_flags(table, flags.beam, in);
  add_placement_flags(table, flags.detector, in);
  add_sensor_flags(table, flags.detector, in);
  add_output_flags(table, flags.output, in);
  add_other_flags(table, flags, in);

  while (!in.at_end()) {
    const FlagTable::Entry& entry = table.find(in.next_flag());
    entry.action();
    flags.given.insert(entry.main_name);
  }
  flags.words.insert(flags.words.end(), in.words().begin(), in.words().end());
}

}  // namespace braggbench
