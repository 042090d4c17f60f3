#include "campaign/pulses.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "datasets/case_recipe.hpp"
#include "experiment/nanobragg/amplitudes.hpp"
#include "experiment/nanobragg/background_range.hpp"
#include "experiment/nanobragg/nexus.hpp"
#include "reference/crystal.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

constexpr double kTurnRad = 2 * std::numbers::pi;

enum class Draw : std::uint32_t { orientation, centre, spike };

// In (0, 1). The counter's second word is 0 for every pixel's noise, so no draw is shared with it.
double uniform(NoiseStream stream, Draw draw, std::uint32_t n) {
  const auto kind = static_cast<std::uint32_t>(draw);
  return std::clamp(seeded_uniform(stream.seed, {n, UINT32_MAX, kind, stream.image}), 0x1p-53, 1.0);
}

// Uniform over all rotations (Shoemake, Graphics Gems III, 1992).
Matrix3d random_rotation(NoiseStream stream) {
  const double u = uniform(stream, Draw::orientation, 0);
  const double first_rad = kTurnRad * uniform(stream, Draw::orientation, 1);
  const double second_rad = kTurnRad * uniform(stream, Draw::orientation, 2);
  return Eigen::Quaterniond(
             std::sqrt(u) * std::cos(second_rad), std::sqrt(1 - u) * std::sin(first_rad),
             std::sqrt(1 - u) * std::cos(first_rad), std::sqrt(u) * std::sin(second_rad))
      .toRotationMatrix();
}

// A standard normal deviate, by Box and Muller's method.
double normal(NoiseStream stream, Draw draw) {
  return std::sqrt(-2 * std::log(uniform(stream, draw, 0))) *
         std::cos(kTurnRad * uniform(stream, draw, 1));
}

// For each source, S exp(-4 ln 2 (E - E0)^2 / bandwidth^2). The spike S has the exponential law of
// one mode of a free-electron laser, and is shared by the sources of one wavelength.
std::vector<double> spectral_factors(const SerialExperiment& experiment, NoiseStream stream) {
  const double centre_eV = kElectronVoltAngstrom / experiment.facts.wavelength_A +
                           experiment.jitter_eV * normal(stream, Draw::centre);
  std::map<double, std::uint32_t> channels;
  std::vector<double> factors;
  for (const bb_source& source : experiment.spots.beam.sources) {
    const auto channel = channels.try_emplace(source.wavelength_A, channels.size()).first->second;
    const double widths = (kElectronVoltAngstrom / source.wavelength_A - centre_eV) /
                          experiment.bandwidth_eV.value_or(INFINITY);
    // The floor keeps a pulse that jitters far from every source from having no weight at all.
    const double envelope = std::max(std::exp2(-4 * widths * widths), 1e-30);
    factors.push_back(-std::log(uniform(stream, Draw::spike, channel)) * envelope);
  }
  return factors;
}

// Generated amplitudes otherwise cover only what the case's own orientation sees.
void widen_generated_amplitudes(Recipe& recipe, InputContext scratch) {
  if (!recipe.amplitudes || recipe.amplitudes->box) return;
  recipe.amplitudes->box = std::array<int, 6>{};
  recipe.amplitudes->box = box_for_any_orientation(*build_exposure(recipe, scratch).spots);
}

}  // namespace

SerialExperiment::SerialExperiment(const Case& source, InputContext& context) {
  Recipe recipe = read_recipe(source);
  if (const std::optional<TomlSection> pulses = source.file.section("pulses")) {
    pulses->require({"bandwidth_eV"});
    bandwidth_eV = pulses->positive("bandwidth_eV");
    jitter_eV = pulses->not_negative("jitter_eV").value_or(0);
  }
  Exposure exposure = for_case(source, [&] {
    widen_generated_amplitudes(recipe, context);
    return build_exposure(recipe, context);
  });
  if (!exposure.spots) reject("{} has no crystal, which a campaign needs", source.name);
  const bb_crystal& crystal = exposure.spots->crystal.settings;
  if (exposure.facts.oscillation_rad != 0 || (crystal.phi_count > 1 && crystal.phi_step_rad != 0))
    reject("{} rotates its crystal (-osc, -phistep), and a campaign makes stills", source.name);
  require_flat_for_nexus(exposure.detector);
  if (exposure.background) require_covering_tables(*exposure.background, recipe.background);

  facts = exposure.facts;
  exposure.spots->crystal.settings.first_phi_rad = 0;  // so that the cell is the true orientation
  spots = std::move(*exposure.spots);
  background = std::move(exposure.background);
  input_hash = hash_of(source.settings_text() + context.content_hashes());
}

const bb_beam* Pulse::WeightedBeam::reweigh(const bb_beam& original,
                                            const std::vector<double>& factors) {
  sources.assign(original.sources, original.sources + original.source_count);
  double before = 0;
  double after = 0;
  for (std::size_t n = 0; n < sources.size(); ++n) {
    before += sources[n].weight;
    sources[n].weight *= factors.at(n);
    after += sources[n].weight;
  }
  for (bb_source& source : sources) source.weight *= after > 0 ? before / after : 0;
  view = original;
  view.sources = sources.data();
  return &view;
}

Pulse::Pulse(const SerialExperiment& experiment, NoiseStream stream)
    : stream_(stream), spots_(experiment.spots.view()), crystal_(*spots_.crystal) {
  store_rows(reference::as_matrix(&crystal_.cell_A[0][0]) * random_rotation(stream).transpose(),
             crystal_.cell_A);
  spots_.crystal = &crystal_;

  const std::vector<double> factors = spectral_factors(experiment, stream);
  spots_.beam = spots_beam_.reweigh(*spots_.beam, factors);
  if (experiment.background) {
    background_ = experiment.background->view();
    background_->beam = background_beam_.reweigh(*background_->beam, factors);
  }
}

double Pulse::mean_wavelength_A() const {
  double sum_A = 0;
  double weight = 0;
  for (const bb_source& source : spots_beam_.sources) {
    sum_A += source.weight * source.wavelength_A;
    weight += source.weight;
  }
  return weight > 0 ? sum_A / weight : spots_beam_.sources.front().wavelength_A;
}

}  // namespace braggbench
