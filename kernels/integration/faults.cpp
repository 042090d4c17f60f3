// Integration with a wave for each reflection, and its faults.
#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/common/faults_device.hpp"
#include "ports/common/algorithms/integration/integrator.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

// What stands in for SumReflections: the same method, with parts that a fault can change.
struct Summation {
  using Background = SumReflections::Background;

  void operator()(const SumReflections& step, Wave& wave, std::uint64_t place) const {
    if (!step.masks[place].is_to_be_summed) return;
    const std::uint32_t number = step.number_of(place);
    const bb_prediction& prediction = step.predictions[number];
    const FramePanel panel = step.batch.geometry.panel(prediction.panel);
    bb_reflection& row = step.table[number];
    for (auto frame = step.first_frame(prediction); frame < step.end_frame(prediction); ++frame) {
      SumReflections::Site site = step.site_of(place, panel, frame);
      if (!keeps_clear_of_masks) site.near_signal = step.batch.bitmap_of(frame, step.signal);
      const int status = add_frame(step, wave, site, row, step.carried[number]);
      if (status != BB_SUMMED && (row.status == BB_SUMMED || status < row.status))
        row.status = status;
    }
  }

  int add_frame(const SumReflections& step, Wave& wave, const SumReflections::Site& site,
                bb_reflection& row, Carried& sums) const {
    SumReflections::Signal inside = SumReflections::sum_signal(wave, site, row.signal_pixels);
    if (overlooked != BB_SUMMED)
      inside.flaws &= static_cast<std::int64_t>(~(0xFFFFULL << 16 * (overlooked - BB_EDGE)));
    if (inside.status<Wave>() != BB_SUMMED) return inside.status<Wave>();
    const int words = step.choose_background(
        wave, site, SumReflections::background_wanted(inside.sums.n) / background_divisor);
    Background background = step.fit_background(wave, site, words, photon(step.gain));
    if (!background.plane.exists) return BB_NO_BACKGROUND;
    change(inside.sums, background, step.gain);
    row.intensity += background.plane.counts_above(inside.sums);
    row.variance += background.variance * variance_factor(background.plane, inside.sums);
    row.background += background.plane.sum_under(inside.sums);
    row.background_pixels += background.plane.pixels;
    sums.seam += background.plane.counts_above(inside.seam);
    sums.summed_pixels += static_cast<double>(inside.sums.n);
    return BB_SUMMED;
  }

  bool keeps_clear_of_masks = true;
  int overlooked = BB_SUMMED;  // or a reason to discard a reflection
  int background_divisor = 1;
  double (*photon)(double gain) = [](double gain) { return gain; };  // in the outlier cut
  void (*change)(SignalSums&, Background&, double gain) = [](SignalSums&, Background&, double) {};
  double (*variance_factor)(const Plane&, const SignalSums&) =
      [](const Plane& plane, const SignalSums& mask) { return plane.variance_factor(mask); };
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
    Integrator<StepDevice> integrator(device);
    integrator.load(problem, 0);
    integrator.run(table);
  }

  SpotSearch search;
  std::vector<bb_prediction> predictions;
  bb_integration problem;
  Summation summation;
  FrameContext device;
};

void change_shapes(IntegrationPlan& plan, void (*change)(CellShape&)) {
  plan.device.replace<ChooseShapes>([change](const ChooseShapes& step, std::uint64_t cell) {
    step(cell);
    change(step.shapes[cell]);
  });
}

void change_profiles(IntegrationPlan& plan, void (*change)(Profile&, bool is_turned)) {
  plan.device.replace_for_teams<FitProfiles>(
      [change](const FitProfiles& step, Wave& wave, std::uint64_t number) {
        step(wave, number);
        change(step.profiles[number], number % kOrientations == 1);
      });
}

void stack_in_panels_axes(const PrepareWindows& step, Wave& wave, std::uint64_t place) {
  step(wave, place);
  step.lists.windows[place].axes[0] = {StackAxes::kSteps, 0, 0, StackAxes::kSteps};
}

void find_no_neighbours(FindTerritories step, Wave& wave, std::uint64_t window) {
  std::uint32_t empty = kNone;
  step.heads = &empty;
  step.head_mask = 0;
  step(wave, window);
}

void stack_only_the_latest_batch(const StackWindows& step, Wave& wave, std::uint64_t number) {
  const bool is_first_call_of_cell = number % StackWindows::kInCell == 0;
  if (is_first_call_of_cell)
    std::fill_n(step.cells + (step.cell_count - 1 - number / StackWindows::kInCell) * kBinsInCell,
                kBinsInCell, Bin{});
  step(wave, number);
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

constexpr Injection<IntegrationPlan> kIntegrationFaults[] = {
    // Faults of masks.
    {{"lattices-mixed", "integrate-few-references", "All lattices share their stacks"},
     [](IntegrationPlan& plan) {
       if (plan.search.frames.is_sweep == 0 && plan.search.frames.frame_count > 1) return;
       for (bb_prediction& prediction : plan.predictions) prediction.lattice = 0;
     }},
    {{"neighbours-stacked", "integrate-crowded", "A window keeps its neighbours' pixels"},
     [](IntegrationPlan& plan) {
       plan.device.replace_for_teams<FindTerritories>(find_no_neighbours);
     }},
    {{"stacks-in-panel-axes", "integrate-turned-panels",
      "Upright stacks follow each panel's axes, not the laboratory's"},
     [](IntegrationPlan& plan) {
       plan.device.replace_for_teams<PrepareWindows>(stack_in_panels_axes);
     }},
    {{"stacks-never-turned", "integrate-radial-streaks", "Only upright stacks are tried"},
     [](IntegrationPlan& plan) {
       change_profiles(plan, [](Profile& profile, bool is_turned) {
         if (is_turned) profile.significance = 0;
       });
     }},
    {{"stacks-start-anew", "integrate-streamed-sweep", "A sweep's stacks hold its last batch only"},
     [](IntegrationPlan& plan) {
       plan.device.replace_for_teams<StackWindows>(stack_only_the_latest_batch);
     }},
    {{"every-frame-stacked", "integrate-long-sweep", "A long sweep learns from all its frames"},
     [](IntegrationPlan& plan) {
       plan.device.replace_for_teams<PrepareWindows>(
           [](PrepareWindows step, Wave& wave, std::uint64_t place) {
             step.frame_stride = 1;
             step(wave, place);
           });
     }},
    {{"one-shape-for-all", "integrate-widening", "Every mask is learned from the whole lattice"},
     [](IntegrationPlan& plan) {
       change_profiles(plan, [](Profile& profile, bool) { profile.windows = 0; });
     }},
    {{"predictions-not-shifted", "integrate-stills", "Masks stay on the predictions"},
     [](IntegrationPlan& plan) {
       change_shapes(plan, [](CellShape& shape) { shape.profile.x = shape.profile.y = 0; });
     }},
    {{"masks-moved", "integrate-stills", "Masks are 2 pixels off"},
     [](IntegrationPlan& plan) {
       change_shapes(plan, [](CellShape& shape) { shape.profile.x += 2; });
     }},
    {{"masks-without-tails", "integrate-stills", "A mask ends at 3 sigmas"},
     [](IntegrationPlan& plan) {
       change_shapes(plan, [](CellShape& shape) { shape.profile.sigmas = 3; });
     }},
    {{"spacing-ignored", "integrate-close-spots", "Masks reach to the lattice's next spots"},
     [](IntegrationPlan& plan) {
       change_shapes(plan, [](CellShape& shape) { shape.reach = DBL_MAX; });
     }},
    {{"long-streaks-summed", "integrate-streaks", "A spot that no mask holds is summed in part"},
     [](IntegrationPlan& plan) {
       change_shapes(plan, [](CellShape& shape) {
         if (shape.status == BB_TOO_WIDE) shape.status = BB_SUMMED;
       });
     }},
    {{"end-frame-included", "integrate-sweep", "A reflection is summed over one frame too many"},
     include_end_frames},

    // Faults of the background and the sum.
    {{"background-not-subtracted", "integrate-sweep", "The background stays in the intensity"},
     [](IntegrationPlan& plan) {
       plan.summation.change = [](SignalSums&, Summation::Background& background, double) {
         background.plane.a = 0;
       };
     }},
    {{"flat-background", "integrate-stills", "The background has no slope"},
     [](IntegrationPlan& plan) {
       plan.summation.change = [](SignalSums&, Summation::Background& background, double) {
         background.plane.b = background.plane.c = 0;
       };
     }},
    {{"half-the-background", "integrate-stills", "The background has half its pixels"},
     [](IntegrationPlan& plan) { plan.summation.background_divisor = 2; }},
    {{"background-touches-masks", "integrate-stills", "The background starts at a mask's edge"},
     [](IntegrationPlan& plan) { plan.summation.keeps_clear_of_masks = false; }},
    {{"candidates-by-column", "integrate-stills",
      "Equally near background pixels go by column, then row"},
     order_candidates_by_column},
    {{"outliers-kept", "integrate-modules", "No background pixel is rejected"},
     [](IntegrationPlan& plan) { plan.summation.photon = [](double) { return HUGE_VAL; }; }},
    {{"outlier-cut-without-gain", "integrate-gain", "The outlier cut takes the gain as 1"},
     [](IntegrationPlan& plan) { plan.summation.photon = [](double) { return 1.0; }; }},
    {{"variance-without-gain", "integrate-gain", "The variance takes the gain as 1"},
     [](IntegrationPlan& plan) {
       plan.device.replace<FinishRows>([](FinishRows step, std::uint64_t number) {
         step.gain = 1;
         step(number);
       });
     }},
    {{"variance-without-read-noise", "integrate-gain",
      "The background's variance is Poisson's, not the measured one"},
     [](IntegrationPlan& plan) {
       plan.summation.change = [](SignalSums&, Summation::Background& background, double gain) {
         background.variance = gain * std::abs(background.plane.a);
       };
     }},
    {{"variance-of-exact-plane", "integrate-stills", "The variance lacks the error of the plane"},
     [](IntegrationPlan& plan) {
       plan.summation.variance_factor = [](const Plane&, const SignalSums& mask) {
         return static_cast<double>(mask.n);
       };
     }},
    {{"seams-ignored", "integrate-crowded", "The counts along a cut between masks are ignored"},
     [](IntegrationPlan& plan) {
       plan.device.replace<FinishRows>([](const FinishRows& step, std::uint64_t number) {
         step.carried[number].seam = 0;
         step(number);
       });
     }},
    {{"negative-intensities-zeroed", "integrate-few-references", "A negative I becomes 0"},
     [](IntegrationPlan& plan) {
       plan.device.replace<FinishRows>([](const FinishRows& step, std::uint64_t number) {
         step(number);
         step.table[number].intensity = std::max(step.table[number].intensity, 0.0);
       });
     }},
    {{"edges-summed", "integrate-stills", "A mask that leaves the panel is summed in part"},
     [](IntegrationPlan& plan) { plan.summation.overlooked = BB_EDGE; }},
    {{"gaps-summed", "integrate-modules", "Gaps and bad pixels are summed as counts"},
     [](IntegrationPlan& plan) { plan.summation.overlooked = BB_GAP; }},
    {{"overloads-summed", "integrate-modules", "Overloaded pixels are summed"},
     [](IntegrationPlan& plan) { plan.summation.overlooked = BB_OVERLOAD; }},
    {{"overlaps-summed", "integrate-crowded", "A mask that loses a third to others is summed"},
     [](IntegrationPlan& plan) { plan.summation.overlooked = BB_OVERLAP; }},

    // Faults of any port to a GPU.
    {{"counts-in-32-bits", "integrate-huge-counts", "A mask's counts wrap round in 32 bits"},
     [](IntegrationPlan& plan) {
       plan.summation.change = [](SignalSums& signal, Summation::Background&, double) {
         signal.v = static_cast<std::int32_t>(signal.v);
       };
     }},
    {{"half-a-wave-summed", "integrate-stills", "Sums take in 32 lanes, of a wave that has 64"},
     [](IntegrationPlan& plan) { plan.device.wave.summed_lanes = UINT32_MAX; }},
};

}  // namespace

void integration_faults(Catalogue& catalogue) {
  catalogue.add<IntegrationPlan, kIntegrationFaults>({.small = "integrate-gain",
                                                      .past_65536 = "integrate-past-65536",
                                                      .past_a_million = "integrate-million",
                                                      .timed = "integrate-past-65536",
                                                      .streamed = "integrate-streamed-stills"});
}

}  // namespace braggbench::ports::faults
