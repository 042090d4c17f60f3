// The kernel "background". kernels/description.hpp says what each part is for.
#include "kernels/background/parts.hpp"
#include "kernels/common/images.hpp"
#include "kernels/common/simplify_images.hpp"
#include "kernels/description.hpp"
#include "ports/common/algorithms/background/layout.hpp"
#include "reference/background.hpp"
#include "support/seeded.hpp"

namespace braggbench {
namespace {

static_assert(BB_PART_CURVES == kSecondPart);

struct BackgroundKernel {
  using Data = Background;
  static constexpr KernelFacts kFacts{
      .number = 1, .has_named_parts = true, .is_flattered_by_cache = false};

  static Background from_case(const Case& source, std::optional<Model> model,
                              InputContext& context) {
    Exposure exposure = exposure_of(source, model, context);
    if (!exposure.background) source.file.reject_key("background", "is missing");
    if (const std::optional<double> brightest = source.file.positive("base_photons")) {
      for (std::uint64_t element = 0; element < exposure.detector.pixel_count(); ++element) {
        exposure.background->base.push_back(*brightest * seeded_uniform(1, element, 0));
      }
    }
    return std::move(*exposure.background);
  }

  static Background draw(random::Draws& draws) { return random::draw_background(draws); }

  template <class Fields>
  static void describe(const Fields& fields, Background& background) {
    describe_fields(fields.group("detector"), background.detector);
    describe_fields(fields.group("beam"), background.beam);
    fields.groups("scatterers", background.scatterers,
                  [](const Fields& group, Scatterer& scatterer) {
                    group.list("nodes_per_A", scatterer.curve.nodes_per_A);
                    group.list("amplitudes", scatterer.curve.amplitudes);
                    group.field("molecules", scatterer.molecules);
                  });
    fields.list("base", background.base);
  }

  static void check_rules(const Background& background) { require_valid(background); }

  static Background from_view(const bb_background& view) {
    Background background = copy_without_base(view);
    if (const auto* base = static_cast<const double*>(view.base.host))
      background.base.assign(base, base + view.detector->pixel_count);
    return background;
  }

  static void list_inputs(const bb_background& problem, ProblemInputs& inputs) {
    inputs.add("bb_background", &problem, 1, problem.detector, problem.beam, problem.scatterers,
               problem.base.host);
    add_inputs(*problem.detector, inputs);
    add_inputs(*problem.beam, inputs);
    for (const bb_scatterer& one : std::span(problem.scatterers, problem.scatterer_count)) {
      inputs.add("scatterers", &one, 1, one.nodes_per_A, one.amplitudes);
      inputs.add("nodes_per_A", one.nodes_per_A, one.node_count);
      inputs.add("amplitudes", one.amplitudes, one.node_count);
    }
    inputs.add_image<double>("base", problem.base, problem.detector->pixel_count);
    inputs.least_read_bytes = 0;  // the base of a masked pixel need not be read
  }

  static std::vector<Oracle> oracles(const bb_background& view) {
    return {image_oracle(*view.detector, evaluator_of<reference::Background>(view))};
  }

  static void vary(Background& background, const Variation& variation) {
    vary_detector(background.detector, variation);
    for (Scatterer& scatterer : background.scatterers) {
      if (variation.varies(kUnnamedParts)) variation.shrink(scatterer.molecules, kFreeChange);
      if (!variation.varies(kSecondPart)) continue;
      for (double& node : scatterer.curve.nodes_per_A)
        node *= variation.factor(Draw::nodes, kSlightChange);
      for (double& amplitude : scatterer.curve.amplitudes)
        amplitude *= variation.factor(Draw::curves, kFreeChange);
    }
    if (!variation.varies(kUnnamedParts)) return;
    vary_beam(background.beam, variation);
    variation.shrink_each(background.base, kFreeChange);
  }

  static Simplifications<Background> simplifications(const Background& data) {
    Simplifications<Background> ways;
    add_detector_ways(data, ways);
    add_beam_ways(data, ways);
    ways.list(
        "scatterers", data, [](auto& in) -> auto& { return in.scatterers; });
    ways.feature("a base image", !data.base.empty(), [](Background& to) { to.base.clear(); });
    return ways;
  }

  static bb_operations least_work(const Background& background, const Method& method) {
    constexpr Cost kLookUp{22};  // the deflection, the polarisation and a polynomial of degree 6
    constexpr Cost kPairInTable{35};
    const auto view = background.view();
    const ports::BackgroundLayout layout(view);
    if (layout.knots_per_line == 0)
      return image_work(*view.detector, background.work().count, kRay, Cost{7}, method.precision);
    const double look_ups = ray_count(*view.detector, *view.beam) / view.beam->source_count *
                            static_cast<double>(layout.illuminations.size());
    constexpr Cost kBareRay{16};  // position, direction and solid angle
    bb_operations work = image_work(*view.detector, look_ups, kBareRay, kLookUp, method.precision);
    add_cost(work, layout.pairs_in_tables, kPairInTable, method.precision);
    return work;
  }

  static std::vector<Background> lighter_pieces(const Background& whole) {
    std::vector<Background> pieces = all_pixels_and_all_samples(whole);
    pieces[1].base.clear();
    return pieces;
  }
  static std::optional<Background> heavier(const Background& whole) {
    return with_finer_sampling(whole);
  }
  static std::vector<Background> with_empty_outputs(const Background& /*whole*/) { return {}; }
};

}  // namespace

Background copy_without_base(const bb_background& view) {
  Background copy{copy_of(*view.detector), copy_of(*view.beam), {}, {}};
  for (const auto& [nodes, amplitudes, count, molecules] :
       std::span(view.scatterers, view.scatterer_count))
    copy.scatterers.push_back(
        {{{nodes, nodes + count}, {amplitudes, amplitudes + count}}, molecules});
  return copy;
}

Kernel background_kernel() { return kernel_from<BackgroundKernel>(); }

}  // namespace braggbench
