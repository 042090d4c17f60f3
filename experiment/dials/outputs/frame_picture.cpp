#include "experiment/dials/outputs/frame_picture.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "formats/images/png.hpp"
#include "reference/frames.hpp"
#include "reference/integration.hpp"
#include "support/geometry.hpp"

namespace braggbench {
namespace {

using Eigen::AlignedBox2i;
using Eigen::Matrix2i;
using Eigen::Vector2i;
using reference::FramePanel;
using reference::PixelUse;
using Colour = std::array<std::uint8_t, 3>;

// Okabe and Ito's, which colour-blind eyes tell apart.
constexpr Colour kSignal{230, 159, 0};
constexpr Colour kBackground{86, 180, 233};
constexpr Colour kSummed{0, 158, 115};
constexpr Colour kDiscarded{213, 94, 0};
constexpr Colour kInvalid{204, 121, 167};
constexpr Colour kWhite{255, 255, 255};

// Pixel p of a panel is drawn at corner + turn p.
struct Placement {
  Vector2i corner;
  Matrix2i turn = Matrix2i::Identity();
};

Vector2i last_pixel(const FramePanel& panel) { return {panel.width() - 1, panel.height() - 1}; }

AlignedBox2i bounds_of(const bb_frames& frames, const std::vector<Placement>& placements) {
  AlignedBox2i bounds;
  for (std::uint32_t number = 0; number < frames.panel_count; ++number) {
    const auto& [corner, turn] = placements[number];
    bounds.extend(corner).extend(corner + turn * last_pixel(reference::panel_of(frames, number)));
  }
  return bounds;
}

// As they lie in the plane of the first, each turned by whole quarters so that no pixel is lost.
// Nothing if they do not make one flat detector.
std::vector<Placement> lay_out_flat(const bb_frames& frames) {
  const FramePanel first = reference::panel_of(frames, 0);
  std::vector<Placement> placements;
  for (std::uint32_t number = 0; number < frames.panel_count; ++number) {
    const FramePanel panel = reference::panel_of(frames, number);
    Eigen::Matrix2d steps;
    steps << first.in_pixels(Vector3d(panel.fast_step_mm)),
        first.in_pixels(Vector3d(panel.slow_step_mm));
    const Eigen::Matrix2d turn = steps.array().round();
    const Eigen::Vector2d middle = last_pixel(panel).cast<double>() / 2;
    const Eigen::Vector2d corner =
        first.in_pixels(panel.place_mm(middle) - Vector3d(first.origin_mm)) - turn * middle;
    if (!turn.isUnitary() || (steps - turn).norm() > 0.1 || corner.norm() > 1e6) return {};
    placements.push_back({corner.array().round().cast<int>(), turn.cast<int>()});
  }
  const double area = bounds_of(frames, placements).cast<double>().volume();
  return area < 8 * static_cast<double>(frames.pixel_count) ? placements : std::vector<Placement>();
}

std::vector<Placement> lay_out(const bb_frames& frames) {
  std::vector<Placement> placements = lay_out_flat(frames);
  for (int top = 0; placements.size() < frames.panel_count;) {
    placements.push_back({{0, top}});
    top += static_cast<int>(frames.panels[placements.size() - 1].slow_count);
  }
  return placements;
}

class Canvas {
 public:
  explicit Canvas(const bb_frames& frames)
      : placements_(lay_out(frames)),
        bounds_(bounds_of(frames, placements_)),
        size_(bounds_.sizes().array() + 1),
        samples_(std::size_t{3} * size_.x() * size_.y(), 255) {}

  void paint(std::uint32_t panel, const Vector2i& pixel, Colour colour) {
    const Vector2i dot = placements_[panel].corner + placements_[panel].turn * pixel;
    if (!bounds_.contains(dot)) return;
    const Vector2i within = dot - bounds_.min();
    std::copy(colour.begin(), colour.end(),
              samples_.begin() + 3 * (std::ptrdiff_t{within.y()} * size_.x() + within.x()));
  }

  [[nodiscard]] std::string png() const { return encode_png(samples_, size_.x(), size_.y()); }

 private:
  std::vector<Placement> placements_;
  AlignedBox2i bounds_;
  Vector2i size_;
  std::vector<std::uint8_t> samples_;
};

// Well above all but the brightest hundredth of the pixels, so that a background stays pale.
double black_level(reference::FramePixels pixels, double gain) {
  const auto bright = pixels.begin() + std::ssize(pixels) * 99 / 100;
  std::nth_element(pixels.begin(), bright, pixels.end());
  return std::max(4.0 * *bright, 10 * gain);
}

Colour darkened(Colour colour, double darkness) {
  for (std::uint8_t& part : colour) part = std::lround(part * (1 - std::clamp(darkness, 0.0, 1.0)));
  return colour;
}

}  // namespace

std::string draw_frame(const bb_integration& problem, std::span<const bb_reflection> reflections,
                       std::uint32_t frame) {
  const bb_frames& frames = *problem.spot_finding->frames;
  const reference::FramePixels pixels = reference::read_frame(frames, frame);
  const std::vector<PixelUse> uses = reference::pixel_uses(problem, frame);
  const double black = black_level(pixels, problem.spot_finding->gain);
  Canvas canvas(frames);
  for (std::uint32_t number = 0; number < frames.panel_count; ++number) {
    const FramePanel panel = reference::panel_of(frames, number);
    for (int y = 0; y < panel.height(); ++y) {
      for (int x = 0; x < panel.width(); ++x) {
        const std::uint64_t element = panel.element({y, x});
        const Colour paper = uses[element] == PixelUse::signal       ? kSignal
                             : uses[element] == PixelUse::background ? kBackground
                                                                     : kWhite;
        canvas.paint(
            number, {x, y},
            panel.trusts(pixels[element]) ? darkened(paper, pixels[element] / black) : kInvalid);
      }
    }
  }

  // A cross that is open in the middle, where the spot is.
  for (std::uint32_t number = 0; number < problem.prediction_count; ++number) {
    const bb_prediction& predicted = problem.predictions[number];
    if (frame < predicted.first_frame || frame >= predicted.end_frame) continue;
    const Vector2i centre = Eigen::Array2d(predicted.x, predicted.y).floor().cast<int>();
    const Colour colour =
        static_cast<int>(reflections[number].status) == BB_SUMMED ? kSummed : kDiscarded;
    for (int reach = 7; reach <= 14; ++reach) {
      for (const Vector2i& arm : {Vector2i(1, 0), Vector2i(-1, 0), Vector2i(0, 1), Vector2i(0, -1)})
        canvas.paint(predicted.panel, centre + reach * arm, colour);
    }
  }
  return canvas.png();
}

}  // namespace braggbench
