#include "reference/spot_finding.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "reference/frames.hpp"

namespace braggbench::reference {
namespace {

constexpr std::int32_t kWindowLimit = 1 << 24;  // a window sums only the values below it
constexpr double kPeakReach = 2;  // in pixels, from the centroid of a spot that is kept

// N, X and Y. Unsigned, since a table's entries may wrap round and their differences stay right.
using Sums = Eigen::Array<std::uint64_t, 3, 1>;

// Entry (y, x) holds the sums over all rows before y and all columns before x.
class SummedAreaTable {
 public:
  SummedAreaTable(const FramePanel& panel, const FramePixels& pixels)
      : panel_(panel), table_((panel.height() + 1UL) * (panel.width() + 1UL), Sums::Zero()) {
    for (int y = 0; y < panel.height(); ++y) {
      Sums row = Sums::Zero();
      for (int x = 0; x < panel.width(); ++x) {
        const std::int32_t value = pixels[panel.element({y, x})];
        const auto v = static_cast<std::uint64_t>(value);
        if (panel.trusts(value) && value < kWindowLimit) row += Sums(1, v, v * v);
        table_[entry(y + 1, x + 1)] = table_[entry(y, x + 1)] + row;
      }
    }
  }

  [[nodiscard]] Sums around(GridPoint centre, int half_width) const {
    const int top = std::max(centre.y - half_width, 0);
    const int left = std::max(centre.x - half_width, 0);
    const int bottom = std::min(centre.y + half_width + 1, panel_.height());
    const int right = std::min(centre.x + half_width + 1, panel_.width());
    return table_[entry(bottom, right)] - table_[entry(top, right)] - table_[entry(bottom, left)] +
           table_[entry(top, left)];
  }

 private:
  [[nodiscard]] std::size_t entry(int y, int x) const { return y * (panel_.width() + 1UL) + x; }

  FramePanel panel_;
  std::vector<Sums> table_;
};

bool is_strong(const bb_spot_finding& problem, std::int64_t v, const Sums& window) {
  const auto n = static_cast<std::int64_t>(window[0]);
  const auto x = static_cast<std::int64_t>(window[1]);
  const auto y = static_cast<std::int64_t>(window[2]);
  const double g = problem.gain;
  return n >= problem.min_count && x >= 0 && v > problem.global_threshold &&
         n * v - x > problem.strong_sigmas * std::sqrt(g * x * n) &&
         n * y - x * x > g * x * (n - 1 + problem.background_sigmas * std::sqrt(2 * (n - 1)));
}

struct StrongPixel {
  std::uint32_t frame;
  std::uint32_t element;
  std::int32_t value;
};

std::vector<StrongPixel> strong_pixels(const bb_spot_finding& problem) {
  const bb_frames& frames = *problem.frames;
  std::vector<StrongPixel> strong;
  for (std::uint32_t frame = 0; frame < frames.frame_count; ++frame) {
    const FramePixels pixels = read_frame(frames, frame);
    for (std::uint32_t number = 0; number < frames.panel_count; ++number) {
      const FramePanel panel = panel_of(frames, number);
      const SummedAreaTable table(panel, pixels);
      for (int y = 0; y < panel.height(); ++y) {
        for (int x = 0; x < panel.width(); ++x) {
          const auto element = static_cast<std::uint32_t>(panel.element({y, x}));
          const std::int32_t value = pixels[element];
          if (panel.trusts(value) &&
              is_strong(problem, value, table.around({y, x}, problem.half_width))) {
            strong.push_back({frame, element, value});
          }
        }
      }
    }
  }
  return strong;
}

using Members = std::vector<std::size_t>;  // places in the list of strong pixels

Members face_neighbours(const bb_frames& frames, const std::vector<StrongPixel>& strong,
                        const StrongPixel& pixel) {
  Members found;
  const auto look_at = [&](std::uint32_t frame, std::uint64_t element) {
    const auto match = std::partition_point(strong.begin(), strong.end(), [&](StrongPixel other) {
      return other.frame < frame || (other.frame == frame && other.element < element);
    });
    if (match != strong.end() && match->frame == frame && match->element == element)
      found.push_back(match - strong.begin());
  };
  const PanelPoint at = locate(frames, pixel.element);
  const FramePanel panel = panel_of(frames, at.panel);
  for (const GridPoint step : kFaceSteps) {
    if (panel.contains(at.point + step)) look_at(pixel.frame, panel.element(at.point + step));
  }
  if (frames.is_sweep != 0) {
    if (pixel.frame > 0) look_at(pixel.frame - 1, pixel.element);
    look_at(pixel.frame + 1, pixel.element);
  }
  return found;
}

std::optional<bb_spot> spot_of(const bb_spot_finding& problem,
                               const std::vector<StrongPixel>& strong, const Members& members) {
  if (members.size() < problem.min_spot_size || members.size() > problem.max_spot_size) return {};
  const auto centre_of = [&](const StrongPixel& pixel) {
    const Eigen::Vector2d centre = locate(*problem.frames, pixel.element).point.centre();
    return Eigen::Vector3d(centre.x(), centre.y(), pixel.frame + 0.5);
  };
  const StrongPixel& peak =
      strong[*std::max_element(members.begin(), members.end(), [&](std::size_t a, std::size_t b) {
        return strong[a].value < strong[b].value;
      })];
  // About the peak, so that the moment is a sum of whole numbers.
  Eigen::Vector3d moment = Eigen::Vector3d::Zero();
  double counts = 0;
  for (const std::size_t member : members) {
    moment += strong[member].value * (centre_of(strong[member]) - centre_of(peak));
    counts += strong[member].value;
  }
  if (moment.squaredNorm() > kPeakReach * kPeakReach * counts * counts) return {};
  const Eigen::Vector3d centroid = centre_of(peak) + moment / counts;
  return bb_spot{static_cast<double>(locate(*problem.frames, peak.element).panel),
                 centroid.x(),
                 centroid.y(),
                 centroid.z(),
                 static_cast<double>(members.size()),
                 counts};
}

}  // namespace

FoundSpots find_spots(const bb_spot_finding& problem) {
  const std::vector<StrongPixel> strong = strong_pixels(problem);
  FoundSpots found;
  for (const StrongPixel& pixel : strong)
    found.pixels.push_back({pixel.frame, pixel.element, BB_NO_SPOT});

  std::vector<bool> is_taken(strong.size());
  for (std::size_t first = 0; first < strong.size(); ++first) {
    if (is_taken[first]) continue;
    is_taken[first] = true;
    Members members{first};
    for (std::size_t n = 0; n < members.size(); ++n) {
      for (const std::size_t next : face_neighbours(*problem.frames, strong, strong[members[n]])) {
        if (!is_taken[next]) members.push_back(next);
        is_taken[next] = true;
      }
    }
    std::sort(members.begin(), members.end());  // of equally bright pixels, the first is the peak
    if (const std::optional<bb_spot> spot = spot_of(problem, strong, members)) {
      for (const std::size_t member : members) found.pixels[member].spot = found.spots.size();
      found.spots.push_back(*spot);
    }
  }
  return found;
}

}  // namespace braggbench::reference
