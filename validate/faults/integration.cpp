// Integration with a wave for each reflection, and its faults.
#include <algorithm>
#include <cmath>
#include <functional>

#include "ports/common/integrator.hpp"
#include "validate/faults/catalogue.hpp"
#include "validate/faults/frame_device.hpp"

namespace braggbench::ports::faults {
namespace {

// What stands in for SumReflections: the same method, with parts that a fault can change.
struct Summation {
  void operator()(const SumReflections& step, Wave& wave, std::uint64_t place) const {
    if (!step.masks[place].is_learned) return;
    const bb_prediction& prediction = step.predictions[step.numbers[place]];
    const FrameBatch& batch = step.batch;
    const FramePanel panel = batch.geometry.panel(prediction.panel);
    bb_reflection& row = step.table[step.numbers[place]];
    auto worst = static_cast<int>(row.status);
    for (auto frame = step.first_frame(prediction); frame < step.end_frame(prediction); ++frame) {
      const int status = add_frame(
          step, wave,
          {step.masks[place], panel, batch.pixels_of(frame), batch.bitmap_of(frame, step.overlap),
           batch.bitmap_of(frame, keeps_clear_of_masks ? step.near_signal : step.signal)},
          row);
      if (status != BB_SUMMED && (worst == BB_SUMMED || status < worst)) worst = status;
    }
    row.status = worst;
    if (worst != BB_SUMMED)
      row.intensity = row.variance = row.background = row.background_pixels = 0;
  }

  int add_frame(const SumReflections& step, Wave& wave, const SumReflections::Site& site,
                bb_reflection& row) const {
    SumReflections::Signal inside = SumReflections::sum_signal(wave, site);
    if (overlooked != BB_SUMMED)
      inside.flaws &= static_cast<std::int64_t>(~(0xFFFFULL << 16 * (overlooked - BB_EDGE)));
    if (inside.status() != BB_SUMMED) return inside.status();
    const int words = step.choose_background(
        wave, site, background_share * std::max(static_cast<int>(inside.sums.n), kLeastBackground));
    if (words == 0) return BB_NO_BACKGROUND;
    const Plane first(
        step.background_moments(wave, site, words, [](int, int, double) { return true; }));
    if (!first.exists) return BB_NO_BACKGROUND;
    const double cut = outlier_cut(first, step.gain);
    const Moments kept = step.background_moments(wave, site, words, [&](int x, int y, double v) {
      return std::abs(v - first.at(x, y)) <= cut;
    });
    if (!Plane(kept).exists || kept.n < kLeastBackground) return BB_NO_BACKGROUND;
    const Summed summed = sum(inside.sums, kept, step.gain);
    row.intensity += summed.intensity;
    row.variance += summed.variance;
    row.background += summed.background;
    row.background_pixels += static_cast<double>(kept.n);
    return BB_SUMMED;
  }

  bool keeps_clear_of_masks = true;
  int overlooked = BB_SUMMED;  // or a reason to discard a reflection
  int background_share = 2;    // pixels for each one of the mask
  double (*outlier_cut)(const Plane&, double gain) = [](const Plane& plane, double gain) {
    return plane.outlier_cut(gain);
  };
  Summed (*sum)(SignalSums, const Moments& background,
                double gain) = [](SignalSums signal, const Moments& background, double gain) {
    return sum_over_plane(signal, Plane(background), background.n, gain);
  };
};

struct IntegrationPlan {
  using Problem = bb_integration;
  using Element = bb_reflection;
  static constexpr const char* kKernel = "integration";

  explicit IntegrationPlan(const bb_integration& given)
      : search(*given.spot_finding),
        predictions(given.predictions, given.predictions + given.prediction_count),
        problem{given.struct_size, &search.criteria, predictions.data(), given.prediction_count,
                given.lattice_count} {
    device.replace_for_teams<SumReflections>(std::cref(summation));
  }

  [[nodiscard]] std::uint64_t output_count() const { return predictions.size(); }

  void run(Context& /*context*/, bb_reflection* table) {
    Integrator<FrameDevice> integrator(device);
    integrator.load(problem, 0);
    integrator.run(table);
  }

  SpotSearch search;
  std::vector<bb_prediction> predictions;
  bb_integration problem;
  Summation summation;
  FrameContext device;
};

// Each reference's offset becomes offset_mm(its panel, observed minus predicted).
void replace_offsets(IntegrationPlan& plan, Vec3 (*offset_mm)(const FramePanel&, Vec3)) {
  plan.device.replace<MatchSpots>([offset_mm](const MatchSpots& step, std::uint64_t spot) {
    step(spot);
    const auto panel = static_cast<std::uint32_t>(step.table.spots[spot].panel);
    SpotMatch& match = step.matches[spot];
    match.offset_mm = offset_mm(step.geometry.panel(panel), match.offset_mm);
  });
}

void learn_masks_without_growth(const LearnMasks& step, Wave& wave, std::uint64_t place) {
  LearnMasks without_drawing = step;
  without_drawing.batch.count = 0;
  without_drawing(wave, place);
  SignalMask& mask = step.masks[place];
  if (!mask.is_learned) return;
  std::copy_n(wave.scratch(), SignalMask::kSize, mask.rows);  // the footprints
  const bb_prediction& prediction = step.predictions[step.numbers[place]];
  bb_reflection& row = step.table[step.numbers[place]];
  if (prediction.first_frame >= step.batch.first)
    LearnMasks::start_row(wave, mask, row.x, row.y, row);
  step.draw(wave, mask, prediction, step.batch.geometry.panel(prediction.panel));
}

void learn_masks_without_turning(const LearnMasks& step, Wave& wave, std::uint64_t place) {
  const FrameGeometry& geometry = step.batch.geometry;
  const std::vector<bb_frame_panel> all_alike(
      geometry.panel_count, geometry.panels[step.predictions[step.numbers[place]].panel]);
  LearnMasks unturned = step;
  unturned.batch.geometry.panels = all_alike.data();
  unturned(wave, place);
}

void sort_later_spots_first(const SortReferences& step, std::uint64_t spot) {
  step(spot);
  const SpotMatch& match = step.matches[spot];
  if (match.bin == kNone) return;
  step.sorted[step.bin_starts[match.bin] + match.place_in_bin].order =
      (step.table.count - spot) << 32U | spot;
}

void order_candidates_by_column(IntegrationPlan& plan) {
  std::vector<PixelOffset> candidates = candidate_offsets();
  for (PixelOffset& offset : candidates) std::swap(offset.x, offset.y);
  plan.device.replace_for_teams<SumReflections>(
      [candidates, &plan](SumReflections step, Wave& wave, std::uint64_t place) {
        step.candidates = candidates.data();
        plan.summation(step, wave, place);
      });
}

void include_end_frames(IntegrationPlan& plan) {
  const bb_frames& frames = plan.search.frames;
  for (bb_prediction& prediction : plan.predictions) {
    if (frames.is_sweep != 0 && prediction.first_frame < prediction.end_frame)
      prediction.end_frame = std::min(prediction.end_frame + 1, frames.frame_count);
  }
}

Summed sum_over_level(SignalSums signal, const Moments& background, double gain, double level) {
  Plane flat(background);
  flat.a = level;
  flat.b = flat.c = 0;
  return sum_over_plane(signal, flat, background.n, gain);
}

constexpr Injection<IntegrationPlan> kIntegrationFaults[] = {
    // Of masks.
    {{"lattices-mixed", "integrate-few-references", "Any lattice's spots serve as references"},
     [](IntegrationPlan& plan) {
       if (plan.search.frames.is_sweep == 0 && plan.search.frames.frame_count > 1) return;
       for (bb_prediction& prediction : plan.predictions) prediction.lattice = 0;
     }},
    {{"ties-to-later-spot", "integrate-tied-references",
      "Of equally near references, the later is taken"},
     [](IntegrationPlan& plan) { plan.device.replace<SortReferences>(sort_later_spots_first); }},
    {{"predictions-not-shifted", "integrate-stills", "Masks stay on the predictions"},
     [](IntegrationPlan& plan) {
       replace_offsets(plan, [](const FramePanel&, Vec3) { return Vec3{}; });
     }},
    {{"masks-moved", "integrate-stills", "Masks are 2 pixels off"},
     [](IntegrationPlan& plan) {
       replace_offsets(plan, [](const FramePanel& panel, Vec3 offset_mm) {
         return offset_mm + panel.step_mm(2, 0);
       });
     }},
    {{"footprints-not-turned", "integrate-turned-panels",
      "Footprints go between panels as pixels, not as laboratory vectors"},
     [](IntegrationPlan& plan) {
       plan.device.replace_for_teams<LearnMasks>(learn_masks_without_turning);
     }},
    {{"masks-not-grown", "integrate-stills", "A mask is the bare union of footprints"},
     [](IntegrationPlan& plan) {
       plan.device.replace_for_teams<LearnMasks>(learn_masks_without_growth);
     }},
    {{"end-frame-included", "integrate-sweep", "A reflection is summed over one frame too many"},
     include_end_frames},

    // Of the background and the sum.
    {{"background-not-subtracted", "integrate-sweep", "The background stays in the intensity"},
     [](IntegrationPlan& plan) {
       plan.summation.sum = [](SignalSums signal, const Moments& background, double gain) {
         return sum_over_level(signal, background, gain, 0);
       };
     }},
    {{"flat-background", "integrate-stills", "The background is a mean, not a plane"},
     [](IntegrationPlan& plan) {
       plan.summation.sum = [](SignalSums signal, const Moments& background, double gain) {
         const double mean = static_cast<double>(background.v) / static_cast<double>(background.n);
         return sum_over_level(signal, background, gain, mean);
       };
     }},
    {{"half-the-background", "integrate-stills", "The background has M pixels, not 2 M"},
     [](IntegrationPlan& plan) { plan.summation.background_share = 1; }},
    {{"background-touches-masks", "integrate-stills", "The background starts at a mask's edge"},
     [](IntegrationPlan& plan) { plan.summation.keeps_clear_of_masks = false; }},
    {{"candidates-by-column", "integrate-stills",
      "Equally near background pixels go by column, then row"},
     order_candidates_by_column},
    {{"outliers-kept", "integrate-modules", "No background pixel is rejected"},
     [](IntegrationPlan& plan) {
       plan.summation.outlier_cut = [](const Plane&, double) { return HUGE_VAL; };
     }},
    {{"outlier-cut-without-gain", "integrate-gain", "The outlier cut takes the gain as 1"},
     [](IntegrationPlan& plan) {
       plan.summation.outlier_cut = [](const Plane& plane, double) { return plane.outlier_cut(1); };
     }},
    {{"variance-without-gain", "integrate-gain", "The variance takes the gain as 1"},
     [](IntegrationPlan& plan) {
       plan.summation.sum = [](SignalSums signal, const Moments& background, double) {
         return sum_over_plane(signal, Plane(background), background.n, 1);
       };
     }},
    {{"variance-of-exact-plane", "integrate-stills", "The variance lacks the term M / Nb"},
     [](IntegrationPlan& plan) {
       plan.summation.sum = [](SignalSums signal, const Moments& background, double gain) {
         return sum_over_plane(signal, Plane(background), INT64_MAX, gain);
       };
     }},
    {{"negative-intensities-zeroed", "integrate-few-references", "A negative I becomes 0"},
     [](IntegrationPlan& plan) {
       plan.summation.sum = [](SignalSums signal, const Moments& background, double gain) {
         Summed summed = Summation().sum(signal, background, gain);
         summed.intensity = std::max(summed.intensity, 0.0);
         return summed;
       };
     }},
    {{"edges-summed", "integrate-stills", "A mask that leaves the panel is summed in part"},
     [](IntegrationPlan& plan) { plan.summation.overlooked = BB_EDGE; }},
    {{"gaps-summed", "integrate-modules", "Gaps and bad pixels are summed as counts"},
     [](IntegrationPlan& plan) { plan.summation.overlooked = BB_GAP; }},
    {{"overloads-summed", "integrate-modules", "Overloaded pixels are summed"},
     [](IntegrationPlan& plan) { plan.summation.overlooked = BB_OVERLOAD; }},
    {{"overlaps-summed", "integrate-crowded", "Masks that overlap are both summed"},
     [](IntegrationPlan& plan) { plan.summation.overlooked = BB_OVERLAP; }},

    // Of any port to a GPU.
    {{"counts-in-32-bits", "integrate-huge-counts", "A mask's counts wrap round in 32 bits"},
     [](IntegrationPlan& plan) {
       plan.summation.sum = [](SignalSums signal, const Moments& background, double gain) {
         signal.v = static_cast<std::int32_t>(signal.v);
         return Summation().sum(signal, background, gain);
       };
     }},
    {{"half-a-wave-summed", "integrate-stills", "Sums take in 32 lanes, of a wave that has 64"},
     [](IntegrationPlan& plan) { plan.device.wave.summed_lanes = UINT32_MAX; }},
};

}  // namespace

void add_integration(Catalogue& catalogue) { catalogue.add<IntegrationPlan, kIntegrationFaults>(); }

}  // namespace braggbench::ports::faults
