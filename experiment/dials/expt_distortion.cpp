#include "experiment/dials/expt_distortion.hpp"

#include <string>
#include <utility>

#include "formats/pickles/flex_pickle.hpp"
#include "support/limits.hpp"

namespace braggbench::expt {

Distortions read_distortions(const JsonNode& imageset, const std::filesystem::path& folder,
                             InputContext& context) {
  if (imageset.has("dx") != imageset.has("dy"))
    imageset.reject_value("names only one of a dx map and a dy map");
  if (!imageset.has("dx")) return {};
  const auto read = [&](const std::string& key) {
    std::vector<FlexArray> maps = read_flex_pickle(context.read(folder / imageset[key].text()));
    for (const FlexArray& map : maps) {
      if (map.type == FlexArray::Type::boolean)
        imageset[key].reject_value(fmt::format("names a mask, not a {} map", key));
    }
    return maps;
  };
  const std::vector<FlexArray> dx = read("dx");
  const std::vector<FlexArray> dy = read("dy");
  const auto is_alike = [](const FlexArray& a, const FlexArray& b) {
    return a.fast_count == b.fast_count && a.slow_count == b.slow_count;
  };
  if (dx.empty() || !std::equal(dx.begin(), dx.end(), dy.begin(), dy.end(), is_alike))
    imageset.reject_value("names dx and dy maps that are empty or differ in size");

  Distortions distortions;
  for (std::size_t panel = 0; panel < dx.size(); ++panel) {
    Distortion distortion{dx[panel].fast_count, dx[panel].slow_count, {}};
    distortion.offsets_px.reserve(dx[panel].values.size());
    for (std::size_t n = 0; n < dx[panel].values.size(); ++n) {
      const Vector2d& offset =
          distortion.offsets_px.emplace_back(dx[panel].values[n], dy[panel].values[n]);
      distortion.largest_px = std::max(distortion.largest_px, offset.cwiseAbs().maxCoeff());
    }
    limits::require(distortion.largest_px, limits::kPixelsAlongPanel,
                    "an offset in a dx or dy map");
    distortions.push_back(std::make_shared<Distortion>(std::move(distortion)));
  }
  return distortions;
}

}  // namespace braggbench::expt
