// The kernel "spot_finding". kernels/description.hpp says what each part is for.
#include "kernels/common/frames.hpp"
#include "kernels/description.hpp"
#include "reference/spot_finding.hpp"

namespace braggbench {
namespace {

struct SpotFindingKernel {
  using Data = SpotFinding;
  static constexpr KernelFacts kFacts{
      .number = 4, .has_named_parts = false, .is_flattered_by_cache = true};

  static SpotFinding from_case(const Case& source, std::optional<Model> /*model*/,
                               InputContext& context) {
    return integration_of_case(source, context).spot_finding;
  }
  static SpotFinding draw(random::Draws& draws) {
    return random::draw_integration(draws).spot_finding;
  }

  template <class Fields>
  static void describe(const Fields& fields, SpotFinding& search) {
    describe_fields(fields, search);
  }
  static void check_rules(const SpotFinding& search) { require_valid(search); }
  static SpotFinding from_view(const bb_spot_finding& view) { return copy_of(view); }

  static void list_inputs(const bb_spot_finding& view, ProblemInputs& inputs) {
    add_inputs(view, inputs);
  }

  static std::vector<Oracle> oracles(const bb_spot_finding& view) {
    using reference::Estimate;
    static constexpr std::array kPixelColumns{"frame", "element", "spot"};
    static constexpr std::array kSpotColumns{"panel", "x", "y", "z", "pixel_count", "counts"};
    const auto found = std::make_shared<const FoundSpots>(reference::find_spots(view));
    const auto pixels = [found](const reference::Rounding&) {
      std::vector<Estimate> table;
      for (const bb_strong_pixel& pixel : found->pixels) {
        for (const std::uint32_t member : {pixel.frame, pixel.element, pixel.spot})
          table.push_back(Estimate::exact(member));
      }
      return table;
    };
    const auto spots = [found](const reference::Rounding& rounding) {
      std::vector<Estimate> table;
      for (const bb_spot& spot : found->spots) {
        table.push_back(Estimate::exact(spot.panel));
        for (const double coordinate : {spot.x, spot.y, spot.z})
          table.push_back(
              Estimate::within(coordinate, 8 * rounding.index_epsilon * (coordinate + 2)));
        table.push_back(Estimate::exact(spot.pixel_count));
        table.push_back(Estimate::exact(spot.counts));
      }
      return table;
    };
    return {table_oracle(pixels, found->pixels.size(), "strong pixel", kPixelColumns),
            table_oracle(spots, found->spots.size(), "spot", kSpotColumns)};
  }

  static void vary(SpotFinding& search, const Variation& variation) {
    vary_search(search, variation);
  }

  static Simplifications<SpotFinding> simplifications(const SpotFinding& search) {
    Simplifications<SpotFinding> ways;
    ways.include(frame_simplifications(search), [](SpotFinding& to, const auto& change) {
      Integration without_predictions{std::move(to)};
      change(without_predictions);
      to = std::move(without_predictions.spot_finding);
    });
    ways.feature("a sweep", search.frames.layout.is_sweep,
                 [](SpotFinding& to) { to.frames.layout.is_sweep = false; });
    return ways;
  }

  static bb_operations least_work(const SpotFinding& search, const Method& /*method*/) {
    return frame_work(search.frames, 1);
  }
  static std::vector<SpotFinding> lighter_pieces(const SpotFinding& whole) {
    return {{all_masked(whole.frames), whole.criteria}};
  }
  static std::optional<SpotFinding> heavier(const SpotFinding& /*whole*/) { return {}; }

  // No pixel is bright enough to be strong, though each must still be looked at.
  static std::vector<SpotFinding> with_empty_outputs(const SpotFinding& whole) {
    SpotCriteria criteria = whole.criteria;
    criteria.strong_sigmas = 1e9;
    const Frames& frames = whole.frames;
    FrameLayout one_pixel{{frames.layout.panels.front()}};
    one_pixel.panels[0].fast_count = one_pixel.panels[0].slow_count = 1;
    const Frames first_pixel{one_pixel, {frames.pixels.front()}, frames.is_streamed};
    return {{frames, criteria}, {first_pixel, criteria}};
  }
};

}  // namespace

Kernel spot_finding_kernel() { return kernel_from<SpotFindingKernel>(); }

}  // namespace braggbench
