#include "datasets/case_problems.hpp"

#include <cmath>
#include <utility>

#include "datasets/case_recipe.hpp"
#include "datasets/direct_sum_case.hpp"
#include "experiment/nanobragg/exposure.hpp"
#include "support/limits.hpp"
#include "support/seeded.hpp"
#include "model/noise.hpp"

namespace braggbench {
namespace {

Exposure exposure_of(const Case& source, std::optional<Model> model, InputContext& context) {
  Recipe recipe = read_recipe(source);
  recipe.model = model.value_or(recipe.model);
  return for_case(source, [&] { return build_exposure(std::move(recipe), context); });
}

}  // namespace

std::unique_ptr<Problem> simulation_problem(const Case& source, std::optional<Model> model,
                                            InputContext& context) {
  Exposure exposure = exposure_of(source, model, context);
  if (!exposure.spots) source.file.reject_key("flags", "describe no crystal");
  if (exposure.background) context.warn("only `simulate` adds the background of a simulation case");
  return std::make_unique<SimulationProblem>(std::move(*exposure.spots));
}

std::unique_ptr<Problem> background_problem(const Case& source, std::optional<Model> model,
                                            InputContext& context) {
  Exposure exposure = exposure_of(source, model, context);
  if (!exposure.background) source.file.reject_key("background", "is missing");
  if (const std::optional<double> brightest = source.file.positive("base_photons")) {
    for (std::uint64_t element = 0; element < exposure.detector.pixel_count(); ++element) {
      exposure.background->base.push_back(*brightest * seeded_uniform(1, element, 0));
    }
  }
  return std::make_unique<BackgroundProblem>(std::move(*exposure.background));
}

std::unique_ptr<Problem> noise_problem(const Case& source, std::optional<Model> /*model*/,
                                       InputContext& /*context*/) {
  const TomlSection& file = source.file;
  source.allow_only({"count", "mean_range", "zero_fraction", "seed", "image"});
  file.require({"count"});
  const std::vector<double> range = file.numbers("mean_range", 2);
  if (!(range[0] > 0 && range[0] <= range[1])) {
    file.reject_key("mean_range", "must be a least and a greatest mean, above 0");
  }
  const double zero_fraction = file.not_negative("zero_fraction").value_or(0);
  const NoiseStream stream{static_cast<std::uint64_t>(file.integer("seed", 1, 0)),
                           static_cast<std::uint32_t>(file.integer("image", 0, 0, UINT32_MAX))};

  std::vector<double> means(
      file.integer("count", 1, 1, static_cast<std::int64_t>(limits::kPixels)));
  for (std::size_t element = 0; element < means.size(); ++element) {
    if (seeded_uniform(stream.seed, element, 0) < zero_fraction) continue;
    means[element] =
        range[0] * std::pow(range[1] / range[0], seeded_uniform(stream.seed, element, 1));
  }
  return std::make_unique<NoiseProblem>(std::move(means), stream);
}

std::unique_ptr<Problem> direct_sum_problem(const Case& source, std::optional<Model> /*model*/,
                                            InputContext& context) {
  const DirectSumRecipe recipe = read_direct_sum_recipe(source);
  return std::make_unique<DirectSumProblem>(
      for_case(source, [&] { return build_direct_sum(recipe, context).sum; }));
}

}  // namespace braggbench
