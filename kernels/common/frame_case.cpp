// The frames and predictions of a case, generated or measured.
#include "datasets/generated_frames.hpp"
#include "datasets/measured_case.hpp"
#include "kernels/common/frames.hpp"

namespace braggbench {
namespace {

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

Integration generated_frames(const Case& source, const SpotCriteria& criteria) {
  allow_with_criteria(source, frame_recipe_keys());
  const FrameRecipe recipe = read_frame_recipe(source.file);
  return for_case(source, [&] {
    const FrameLayout layout = generate_layout(recipe);
    const std::vector<GeneratedSpot> spots = generate_spots(recipe, layout);
    Integration built{
        {{layout, generate_pixels(recipe, layout, spots)}, criteria}, {}, lattice_count(recipe)};
    for (const GeneratedSpot& spot : spots) built.predictions.push_back(spot.prediction);
    return built;
  });
}

Integration measured_frames(const Case& source, const SpotCriteria& criteria,
                            InputContext& context) {
  allow_with_criteria(source, {});
  const std::string expt_file = source.file.file_name("expt");
  return for_case(source, [&] { return read_measured_case(expt_file, criteria, context); });
}

}  // namespace

Integration integration_of_case(const Case& source, InputContext& context) {
  const SpotCriteria criteria = read_criteria(source.file);
  const bool is_streamed = source.file.boolean("streamed");
  Integration built = source.file.has("expt") ? measured_frames(source, criteria, context)
                                              : generated_frames(source, criteria);
  built.spot_finding.frames.is_streamed = is_streamed;
  return built;
}

}  // namespace braggbench
