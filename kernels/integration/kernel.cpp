// The kernel "integration". kernels/description.hpp says what each part is for.
#include "kernels/common/frames.hpp"
#include "kernels/description.hpp"
#include "reference/integration.hpp"

namespace braggbench {
namespace {

struct IntegrationKernel {
  using Data = Integration;
  static constexpr KernelFacts kFacts{
      .number = 5, .has_named_parts = false, .is_flattered_by_cache = true};

  static Integration from_case(const Case& source, std::optional<Model> /*model*/,
                               InputContext& context) {
    return integration_of_case(source, context);
  }
  static Integration draw(random::Draws& draws) { return random::draw_integration(draws); }

  template <class Fields>
  static void describe(const Fields& fields, Integration& data) {
    using hdf5::column;
    describe_fields(fields.group("spot_finding"), data.spot_finding);
    fields.table("predictions", data.predictions, column("x", &bb_prediction::x),
                 column("y", &bb_prediction::y), column("z", &bb_prediction::z),
                 column("panel", &bb_prediction::panel), column("lattice", &bb_prediction::lattice),
                 column("first_frame", &bb_prediction::first_frame),
                 column("end_frame", &bb_prediction::end_frame));
    fields.field("lattice_count", data.lattice_count);
  }

  static void check_rules(const Integration& data) {
    constexpr double kPixelsOffPanel = 16;
    require_valid(data.spot_finding);
    limits::require(data.lattice_count, limits::kFrames, "lattices");
    const FrameLayout& layout = data.spot_finding.frames.layout;
    std::uint32_t earliest_frame = 0;
    for (const bb_prediction& prediction : data.predictions) {
      insist(prediction.panel < layout.panels.size() && prediction.lattice < data.lattice_count,
             "a prediction's panel and lattice must exist");
      const bb_frame_panel& panel = layout.panels[prediction.panel];
      insist(std::max({-prediction.x, -prediction.y, prediction.x - panel.fast_count,
                       prediction.y - panel.slow_count}) <= kPixelsOffPanel,
             "a prediction must be on or near its panel");
      insist(earliest_frame <= prediction.first_frame &&
                 prediction.first_frame <= prediction.end_frame &&
                 prediction.end_frame <= layout.frame_count,
             "predictions must be ordered by first_frame, and lie within the frames");
      insist(layout.is_sweep || prediction.end_frame - prediction.first_frame <= 1,
             "a prediction on stills has one frame");
      earliest_frame = prediction.first_frame;
    }
  }

  static Integration from_view(const bb_integration& view) {
    return {copy_of(*view.spot_finding),
            {view.predictions, view.predictions + view.prediction_count},
            view.lattice_count};
  }

  static void list_inputs(const bb_integration& problem, ProblemInputs& inputs) {
    inputs.add("bb_integration", &problem, 1, problem.spot_finding, problem.predictions);
    inputs.add("predictions", problem.predictions, problem.prediction_count);
    add_inputs(*problem.spot_finding, inputs);
  }

  static std::vector<Oracle> oracles(const bb_integration& view) {
    static constexpr std::array kColumns{
        "status",    "x",        "y",          "signal_pixels",    "mask_checksum",
        "intensity", "variance", "background", "background_pixels"};
    const auto solve = [&view](const reference::Rounding& rounding) {
      return reference::integrate(view, rounding);
    };
    return {table_oracle(solve, view.prediction_count, "reflection", kColumns)};
  }

  static void vary(Integration& data, const Variation& variation) {
    vary_search(data.spot_finding, variation);
    const double scale = variation.factor(Draw::predictions, kGeometryChange / 10);
    for (bb_prediction& prediction : data.predictions) {
      prediction.x *= scale;
      prediction.y *= scale;
    }
  }

  static Simplifications<Integration> simplifications(const Integration& data) {
    Simplifications<Integration> ways = frame_simplifications(data.spot_finding);
    ways.list(
        "predictions", data, [](auto& in) -> auto& { return in.predictions; });
    const FrameLayout& layout = data.spot_finding.frames.layout;
    if (layout.frame_count > 1 && !layout.is_sweep) return ways;  // no two stills share a lattice
    const auto is_of_later_lattice = [](const bb_prediction& one) { return one.lattice > 0; };
    ways.feature("a lattice other than the first",
                 std::any_of(data.predictions.begin(), data.predictions.end(), is_of_later_lattice),
                 [](Integration& to) {
                   for (bb_prediction& prediction : to.predictions) prediction.lattice = 0;
                 });
    return ways;
  }

  static bb_operations least_work(const Integration& data, const Method& /*method*/) {
    const Frames& frames = data.spot_finding.frames;
    return frame_work(frames, frames.layout.is_sweep ? 2 : 1);
  }
  static std::vector<Integration> lighter_pieces(const Integration& whole) {
    const auto& [frames, criteria] = whole.spot_finding;
    return {{{all_masked(frames), criteria}, whole.predictions, whole.lattice_count}};
  }
  static std::optional<Integration> heavier(const Integration& /*whole*/) { return {}; }
  static std::vector<Integration> with_empty_outputs(const Integration& /*whole*/) { return {}; }
};

}  // namespace

Kernel integration_kernel() { return kernel_from<IntegrationKernel>(); }

}  // namespace braggbench
