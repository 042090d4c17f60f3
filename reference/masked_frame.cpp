#include "reference/masked_frame.hpp"

#include <set>

namespace braggbench::reference {
namespace {

constexpr int kSquaredClearance = 11;  // pixels^2, at least, from the background to any mask

// By squared length, then row, then column.
std::vector<GridPoint> offsets_within(int reach) {
  std::vector<GridPoint> offsets;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) offsets.push_back({y, x});
  }
  std::stable_sort(offsets.begin(), offsets.end(), [](GridPoint a, GridPoint b) {
    return a.squared_length() < b.squared_length();
  });
  return offsets;
}

}  // namespace

MaskedFrame::MaskedFrame(const bb_integration& problem, std::uint32_t frame, const Masks& masks)
    : problem_(problem),
      pixels_(read_frame(*problem.spot_finding->frames, frame)),
      territories_(territories_on(problem, frame)),
      claims_(pixels_.size()),
      is_near_signal_(pixels_.size()) {
  std::vector<GridPoint> too_near = offsets_within(kClearanceReach);
  std::erase_if(too_near, [](GridPoint p) { return p.squared_length() >= kSquaredClearance; });
  for (const auto& [number, mask] : masks) {
    const FramePanel panel = panel_for(number);
    for (const GridPoint pixel : mask.pixels) {
      if (panel.contains(pixel)) ++claims_[panel.element(pixel)];
      for (const GridPoint step : too_near) {
        if (panel.contains(pixel + step)) is_near_signal_[panel.element(pixel + step)] = true;
      }
    }
  }
}

Measurement MaskedFrame::measure(std::uint32_t number, const SignalMask& mask,
                                 const Rounding& rounding) const {
  const FramePanel panel = panel_for(number);
  const Territory& territory = territories_.at(number);
  Measurement found;
  std::vector<GridPoint> kept;
  std::set<GridPoint> cut_off = mask.cut_off;
  for (const GridPoint pixel : mask.pixels) {
    const bool is_shared = panel.contains(pixel) && claims_[panel.element(pixel)] > 1;
    const int flaw = flaw_of(panel, pixel);
    if ((is_shared && !territory.holds(pixel - mask.centre)) ||
        ((flaw == BB_EDGE || flaw == BB_GAP) && mask.tails.contains(pixel))) {
      cut_off.insert(pixel);
    } else {
      kept.push_back(pixel);
      found.status = first_reason(found.status, flaw);
    }
  }
  if (territory.is_doubled || 3 * kept.size() <= 2 * mask.pixels.size())
    found.status = first_reason(found.status, BB_OVERLAP);
  if (found.status != BB_SUMMED) return found;

  for (const GridPoint pixel : kept) {
    found.signal.push_back({pixel - mask.centre, pixels_[panel.element(pixel)]});
    if (std::any_of(kFaceSteps.begin(), kFaceSteps.end(),
                    [&](GridPoint step) { return cut_off.contains(pixel + step); })) {
      found.seam.push_back(found.signal.back());
    }
  }
  const std::size_t wanted = std::clamp<std::size_t>(3 * kept.size(), 64, 1024);
  found.background = fit_background(nearest_background(panel, mask.centre, wanted),
                                    problem_.spot_finding->gain, rounding);
  if (!found.background.plane) found.status = BB_NO_BACKGROUND;
  return found;
}

int MaskedFrame::flaw_of(const FramePanel& panel, GridPoint pixel) const {
  if (!panel.contains(pixel)) return BB_EDGE;
  const std::int32_t value = pixels_[panel.element(pixel)];
  if (value < panel.least_trusted) return BB_GAP;
  return value > panel.most_trusted ? BB_OVERLOAD : BB_SUMMED;
}

Samples MaskedFrame::nearest_background(const FramePanel& panel, GridPoint centre,
                                        std::size_t wanted) const {
  static const std::vector<GridPoint> offsets = offsets_within(kBackgroundReach);
  Samples samples;
  for (const GridPoint offset : offsets) {
    if (samples.size() == wanted) break;
    if (!panel.contains(centre + offset)) continue;
    const std::uint64_t element = panel.element(centre + offset);
    if (panel.trusts(pixels_[element]) && !is_near_signal_[element])
      samples.push_back({offset, pixels_[element]});
  }
  return samples;
}

}  // namespace braggbench::reference
