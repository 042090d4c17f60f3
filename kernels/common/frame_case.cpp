#include "kernels/common/frame_case.hpp"

#include <utility>

#include "datasets/generated_frames.hpp"
#include "datasets/measured_case.hpp"
#include "datasets/problem_data.hpp"
#include "experiment/dials/recorded_frames.hpp"

namespace braggbench {
namespace {

// What both kernels are given.
struct CaseFrames {
  std::shared_ptr<const Frames> frames;
  std::vector<bb_prediction> predictions;
  std::uint32_t lattice_count = 0;
  double steps = 1;

  [[nodiscard]] SpotCriteria in_steps(const SpotCriteria& criteria) const {
    return expt::PixelUnit{criteria.gain, steps}.for_kernels(criteria);
  }
};

// `frame_keys` are those that describe generated frames.
void allow_with_criteria(const Case& source, std::vector<std::string> frame_keys) {
  frame_keys.insert(frame_keys.end(),
                    {"expt", "streamed", "gain", "background_sigmas", "strong_sigmas", "threshold",
                     "half_width", "min_count", "min_spot_size", "max_spot_size"});
  source.allow_only(std::move(frame_keys));
}

SpotCriteria read_criteria(const TomlSection& file) {
  SpotCriteria criteria;
  criteria.gain = file.positive("gain").value_or(criteria.gain);
  criteria.background_sigmas =
      file.not_negative("background_sigmas").value_or(criteria.background_sigmas);
  criteria.strong_sigmas = file.not_negative("strong_sigmas").value_or(criteria.strong_sigmas);
  criteria.global_threshold = file.not_negative("threshold").value_or(criteria.global_threshold);
  criteria.half_width = file.integer("half_width", criteria.half_width, 1, BB_MOST_HALF_WIDTH);
  const std::int64_t side = 2 * criteria.half_width + 1;
  criteria.min_count = file.integer("min_count", criteria.min_count, 2, side * side);
  criteria.min_spot_size =
      file.integer("min_spot_size", criteria.min_spot_size, 1, BB_MOST_SPOT_SIZE);
  criteria.max_spot_size =
      file.integer("max_spot_size", criteria.max_spot_size, 1, BB_MOST_SPOT_SIZE);
  if (criteria.min_spot_size > criteria.max_spot_size) {
    file.reject_key("min_spot_size", "must not exceed max_spot_size");
  }
  return criteria;
}

CaseFrames generated_frames(const Case& source) {
  allow_with_criteria(source, frame_recipe_keys());
  const FrameRecipe recipe = read_frame_recipe(source.file);
  const bool is_streamed = source.file.boolean("streamed");
  return for_case(source, [&] {
    const FrameLayout layout = generate_layout(recipe);
    const std::vector<GeneratedSpot> spots = generate_spots(recipe, layout);
    CaseFrames built{frames_of(layout, generate_pixels(recipe, layout, spots), is_streamed),
                     {},
                     lattice_count(recipe)};
    for (const GeneratedSpot& spot : spots) built.predictions.push_back(spot.prediction);
    return built;
  });
}

CaseFrames measured_frames(const Case& source, InputContext& context) {
  allow_with_criteria(source, {});
  const std::string expt_file = source.file.file_name("expt");
  MeasuredCase read = for_case(
      source, [&] { return read_measured_case(expt_file, read_criteria(source.file), context); });
  return {
      frames_of(std::move(read.layout), std::move(read.pixels), source.file.boolean("streamed")),
      std::move(read.predictions), read.lattice_count, read.steps};
}

CaseFrames case_frames(const Case& source, InputContext& context) {
  return source.file.has("expt") ? measured_frames(source, context) : generated_frames(source);
}

}  // namespace

std::unique_ptr<Problem> spot_finding_problem(const Case& source, std::optional<Model> /*model*/,
                                              InputContext& context) {
  const SpotCriteria criteria = read_criteria(source.file);
  const CaseFrames built = case_frames(source, context);
  return std::make_unique<SpotFindingProblem>(built.frames, built.in_steps(criteria));
}

std::unique_ptr<Problem> integration_problem(const Case& source, std::optional<Model> /*model*/,
                                             InputContext& context) {
  const SpotCriteria criteria = read_criteria(source.file);
  CaseFrames built = case_frames(source, context);
  return std::make_unique<IntegrationProblem>(std::move(built.frames), built.in_steps(criteria),
                                              std::move(built.predictions), built.lattice_count);
}

std::vector<double> true_intensities(const Case& source) {
  const FrameRecipe recipe = read_frame_recipe(source.file);
  std::vector<double> intensities;
  for (const GeneratedSpot& spot : generate_spots(recipe, generate_layout(recipe))) {
    intensities.push_back(recipe.detector.gain * spot.recorded_photons());
  }
  return intensities;
}

}  // namespace braggbench
