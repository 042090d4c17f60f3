#include "experiment/nanobragg/sources.hpp"

#include "experiment/nanobragg/step_grids.hpp"
#include "formats/text/text_table.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

Triple as_triple(const Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }

std::vector<ListedSource> read_sources(const InputFile& file, double wavelength_A) {
  TextTable table(
      file, "X Y Z [weight [wavelength]]",
      {{{"x"}},
       {{"y"}},
       {{"z"}},
       {{"weight", "w", "wt", "intensity", "i", "flux"}, {}, "1"},
       {{"wavelength", "wavelengthm", "lambda", "lambdam", "lam", "wave", "wl"}, {}, ""}});
  std::vector<ListedSource> sources;
  for (auto row = table.next_row(3, 5); !row.empty(); row = table.next_row(3, 5)) {
    const Vector3d position(row.data());
    ListedSource source{as_triple(-position), wavelength_A, 1, {}};
    if (row.size() > 3) source.weight = row[3];
    if (row.size() > 4) source.wavelength_A = row[4] * 1e10;
    if (position.norm() == 0) table.reject_row("the source lies on the sample");
    if (source.weight < 0) table.reject_row("the weight is negative");
    if (!(source.wavelength_A > 0 && source.wavelength_A < 1e6)) {
      table.reject_row("the wavelength must be in metres, above 0 and below 1e-4");
    }
    sources.push_back(source);
  }
  return sources;
}

// A round beam keeps the points within an ellipse a little larger than the ranges.
bool is_outside_ellipse(const Grid& across, std::uint32_t i, const Grid& up, std::uint32_t j) {
  const auto measure = [](const Grid& grid, std::uint32_t point) {
    const double allowance = grid.count % 2 == 0 ? grid.step * grid.step / 4 : 0;
    return (grid.offset(point) * grid.offset(point) - allowance) / grid.range / grid.range;
  };
  return across.range > 0 && up.range > 0 && 4 * (measure(across, i) + measure(up, j)) > 1.1;
}

Grid divergence_grid(const GridFlags& given, Model model, InputContext& context) {
  if (given.count && !given.range && given.step.value_or(0) == 0) {
    if (model == Model::physical) return {};
    context.warn(
        "in the {} model divergence steps without a range span a whole radian; give -divergence",
        name_of(model));
  }
  return source_grid(given);
}

void warn_of_unused_grid_flags(const Flags& flags, const Grid& spectrum, const Grid& across,
                               const Grid& up, InputContext& context) {
  if (spectrum.range == 0) flags.warn_unused(context, {"-dispsteps"}, "without -dispersion");
  if (across.range == 0)
    flags.warn_unused(context, {"-hdivstep", "-hdivsteps"}, "with a range of 0");
  if (up.range == 0) flags.warn_unused(context, {"-vdivstep", "-vdivsteps"}, "with a range of 0");
  if (across.range == 0 && up.range == 0) {
    flags.warn_unused(context, {"-divsteps"}, "with a range of 0");
  }
  const auto is_by_step_alone = [](const GridFlags& given) {
    return !given.range && given.step > 0.0;
  };
  if (is_by_step_alone(flags.beam.horizontal_divergence_rad)) {
    flags.warn_unused(context, {"-hdivsteps"}, "beside -hdivstep without a range");
  }
  if (is_by_step_alone(flags.beam.vertical_divergence_rad)) {
    flags.warn_unused(context, {"-vdivsteps"}, "beside -vdivstep without a range");
  }
  if (across.range == 0 || up.range == 0) {
    flags.warn_unused(context, {"-round_div", "-square_div"}, "without divergence on both axes");
  }
}

std::vector<ListedSource> generate_sources(const Recipe& recipe, const DetectorFrame& frame,
                                           InputContext& context) {
  const Flags& flags = recipe.flags;
  GridFlags dispersion = flags.beam.dispersion;
  dispersion.range = dispersion.range.value_or(0);
  const Grid spectrum = source_grid(dispersion);
  const Grid across = divergence_grid(flags.beam.horizontal_divergence_rad, recipe.model, context);
  const Grid up = divergence_grid(flags.beam.vertical_divergence_rad, recipe.model, context);
  warn_of_unused_grid_flags(flags, spectrum, across, up, context);
  if (spectrum.range >= 2) reject("-dispersion must be under 200%, or wavelengths reach 0");
  limits::require(1.0 * across.count * up.count * spectrum.count, limits::kSources,
                  "sources (divergence steps x -dispsteps)");

  const Vector3d vertical =
      across.range > 0 ? unit(frame.beam.cross(frame.polar_axis), "-beam_vector x -polar_vector")
                       : Vector3d::UnitY();
  std::vector<ListedSource> sources;
  for (std::uint32_t i = 0; i < across.count; ++i) {
    for (std::uint32_t j = 0; j < up.count; ++j) {
      if (flags.beam.round_divergence && is_outside_ellipse(across, i, up, j)) continue;
      const Vector3d direction = turn_about(vertical, across.offset(i)) *
                                 (turn_about(frame.polar_axis, up.offset(j)) * frame.beam);
      for (std::uint32_t k = 0; k < spectrum.count; ++k) {
        sources.push_back(
            {as_triple(direction), central_wavelength_A(flags) * (1 + spectrum.offset(k)), 1, {}});
      }
    }
  }
  if (sources.empty()) {
    reject(
        "no divergence step lies within the round beam; give -divergence and more -divsteps, or "
        "-square_div");
  }
  return sources;
}

bool is_generated(const Recipe& recipe) {
  return recipe.sources.empty() && recipe.flags.beam.source_file.empty();
}

}  // namespace

std::vector<ListedSource> list_sources(const Recipe& recipe, const DetectorFrame& frame,
                                       InputContext& context) {
  const Flags& flags = recipe.flags;
  if (flags.beam.flux_per_s > 0) {
    flags.warn_unused(context, {"-fluence"}, "beside -flux");
  } else {
    flags.warn_unused(context, {"-exposure"}, "without -flux");
  }
  if (!flags.beam.apply_polarisation) flags.warn_unused(context, {"-polar"}, "before -nopolar");
  if (is_generated(recipe) && flags.beam.kahn_factor != 0 &&
      frame.beam.cross(frame.polar_axis).norm() == 0) {
    flags.warn_unused(context, {"-polar"}, "with a polar axis along the beam; give -polar_vector");
  }
  if (is_generated(recipe)) return generate_sources(recipe, frame, context);

  flags.warn_unused(
      context,
      {"-dispersion", "-dispsteps", "-divergence", "-hdivrange", "-vdivrange", "-hdivstep",
       "-vdivstep", "-divsteps", "-hdivsteps", "-vdivsteps", "-round_div", "-square_div"},
      "beside a list of sources");
  if (!recipe.sources.empty()) {
    flags.warn_unused(context, {"-sourcefile"}, "beside the case's sources");
    return recipe.sources;
  }
  return read_sources(context.read(flags.beam.source_file), central_wavelength_A(flags));
}

Beam build_beam(const Recipe& recipe, const DetectorFrame& frame,
                const std::vector<ListedSource>& sources, Scattering scattering) {
  const auto count = static_cast<double>(sources.size());
  limits::require(count, limits::kSources, "sources");
  double total_weight = 0;
  for (const ListedSource& source : sources) total_weight += source.weight;
  if (total_weight == 0 && recipe.model == Model::physical)
    reject("every source has a weight of 0");

  const auto weight_of = [&](double given) {
    switch (recipe.model) {
      case Model::nanobragg: return (scattering == Scattering::spots ? 1 : given) / count;
      case Model::cctbx: return is_generated(recipe) ? 1 / count : given;
      default: return given / total_weight;
    }
  };
  Beam beam;
  for (const ListedSource& listed : sources) {
    bb_source source{{}, listed.wavelength_A, weight_of(listed.weight), 0};
    store(unit(to_vector(listed.direction), "a source's direction"), source.direction);
    beam.sources.push_back(source);
  }
  const BeamFlags& flags = recipe.flags.beam;
  beam.settings.apply_polarisation = flags.apply_polarisation ? 1 : 0;
  beam.settings.kahn_factor = flags.kahn_factor;
  store(frame.polar_axis, beam.settings.polar_axis);
  beam.settings.fluence_per_m2 =
      flags.flux_per_s > 0 ? flags.flux_per_s * flags.exposure_s / flags.size_m / flags.size_m
                           : flags.fluence_per_m2;
  return beam;
}

}  // namespace braggbench
