#include "datasets/other_work.hpp"

#include <algorithm>

#include "support/input_error.hpp"
#include "datasets/problem_rules.hpp"

namespace braggbench {
namespace {

using Pieces = std::vector<ProblemData>;

void keep_one_ray_a_pixel(Detector& detector, Beam& beam) {
  detector.settings.oversample = detector.settings.layer_count = 1;
  beam.sources.resize(1);
}

void keep_one_pixel(Detector& detector) {
  detector.panels.resize(1);
  detector.panels.front().fast_count = detector.panels.front().slow_count = 1;
  detector.mask.clear();
}

// Where the work is a product of two sizes, the bytes are their sum.
Pieces pieces_of(const Simulation& whole) {
  Simulation all_pixels = whole;
  keep_one_ray_a_pixel(all_pixels.detector, all_pixels.beam);
  all_pixels.crystal.domains.resize(9);
  all_pixels.crystal.settings.phi_count = 1;
  Simulation all_samples = whole;
  keep_one_pixel(all_samples.detector);
  return {all_pixels, all_samples};
}

Pieces pieces_of(const Background& whole) {
  Background all_pixels = whole;
  keep_one_ray_a_pixel(all_pixels.detector, all_pixels.beam);
  Background all_samples = whole;
  keep_one_pixel(all_samples.detector);
  all_samples.base.clear();
  return {all_pixels, all_samples};
}

Pieces pieces_of(const DirectSum& whole) {
  DirectSum all_indices = whole;
  all_indices.structure.atoms.resize(1);
  all_indices.structure.copies = all_indices.structure.symmetry = {kIdentity};
  all_indices.cell_shifts.resize(1);
  DirectSum all_atoms = whole;
  all_atoms.indices.resize(1);
  return {all_indices, all_atoms};
}

// Elsewhere the values decide some of the work: a mean of 0 needs no draw, a masked pixel no sum.
Pieces pieces_of(NoiseData noise) {
  std::fill(noise.means.begin(), noise.means.end(), 0);
  return {std::move(noise)};
}

template <class Data>
Data all_masked(Data data) {
  std::fill(data.pixels.begin(), data.pixels.end(), BB_MASKED_PIXEL);
  return data;
}

Pieces pieces_of(const SpotFindingData& whole) { return {all_masked(whole)}; }
Pieces pieces_of(const ReciprocalMapData& whole) { return {all_masked(whole)}; }

Pieces pieces_of(const IntegrationData& whole) {
  return {IntegrationData{all_masked(whole.spot_finding), whole.predictions, whole.lattice_count}};
}

Pieces pieces_of(const FftData& /*whole*/) { return {}; }

}  // namespace

std::vector<ProblemData> lighter_pieces(const ProblemData& data) {
  return std::visit([](const auto& whole) { return pieces_of(whole); }, data);
}

std::optional<ProblemData> heavier_problem(ProblemData data) {
  constexpr int kFinerSampling = 4;
  static_assert(kFinerSampling * kFinerSampling == kHeavierFactor);
  if (auto* simulation = std::get_if<Simulation>(&data)) {
    simulation->detector.settings.oversample *= kFinerSampling;
  } else if (auto* background = std::get_if<Background>(&data)) {
    background->detector.settings.oversample *= kFinerSampling;
  } else if (auto* sum = std::get_if<DirectSum>(&data)) {
    const std::vector<bb_operator> own = sum->structure.copies;
    for (int step = 1; step < kHeavierFactor; ++step) {
      for (bb_operator copy : own) {
        copy.shift[0] += 0.1 * step;
        sum->structure.copies.push_back(copy);
      }
    }
  } else {
    return std::nullopt;
  }
  try {
    require_valid(data);
  } catch (const InputError&) {
    return std::nullopt;  // it would pass a limit
  }
  return data;
}

SpotFindingData without_strong_pixels(SpotFindingData data) {
  data.criteria.strong_sigmas = 1e9;
  return data;
}

SpotFindingData first_pixel_of(const SpotFindingData& data) {
  bb_frame_panel panel = data.layout.panels.front();
  panel.fast_count = panel.slow_count = 1;
  return {{{panel}}, {data.pixels.front()}, data.is_streamed, data.criteria};
}

}  // namespace braggbench
