#include "reports/viewer/picture.hpp"

#include <algorithm>
#include <cmath>

#include "model/integration.hpp"
#include "reports/viewer/subjects.hpp"

namespace braggbench {
namespace {

// A file may hold outputs of any shape.
bool fits_problem(const Candidate& candidate, const Problem& problem) {
  const std::vector<OutputLayout> layouts = problem.outputs();
  return std::equal(layouts.begin(), layouts.end(), candidate.outputs.begin(),
                    candidate.outputs.end(), [](const OutputLayout& due, const OutputView& found) {
                      return due.varies || due.count == found.layout.count;
                    });
}

}  // namespace

std::uint8_t Picture::GreyScale::level_of(double value) const {
  if (!std::isfinite(value)) return static_cast<std::uint8_t>(Ink::not_a_number);
  if (value <= least) return 1;
  if (value >= most) return kGreyLevels;
  const double share = is_logarithmic ? std::log(value / least) / std::log(most / least)
                                      : (value - least) / (most - least);
  return 1 + std::lround(share * (kGreyLevels - 1));
}

std::size_t Picture::size_bytes() const {
  constexpr std::size_t kPanelBytes = 100;
  constexpr std::size_t kMarkBytes = 20;
  std::size_t size = kPanelBytes * panels.size();
  for (const Marks& group : marks) size += kMarkBytes * group.places.size();
  for (const Layer& layer : layers) {
    for (const std::string& png : layer.pngs) size += png.size() * 4 / 3;  // in base64
  }
  return size;
}

std::uint64_t pictured_pixels(const Problem& problem) {
  if (const bb_detector* detector = problem.inputs().detector) return detector->pixel_count;
  const bool has_picture =
      problem.kernel() == SpotFinding::kKernel || problem.kernel() == Integration::kKernel;
  return has_picture ? problem.inputs().frames->pixel_count : 0;
}

std::optional<Picture> picture_of(const std::string& title, const Problem& problem,
                                  const Candidate& candidate) {
  if (pictured_pixels(problem) == 0 || !fits_problem(candidate, problem)) return std::nullopt;
  return picture_of(title, problem, candidate, Judge(problem, {})(candidate));
}

std::optional<Picture> picture_of(const std::string& title, const Problem& problem,
                                  const Candidate& candidate, const Verdict& verdict,
                                  double most_work) {
  if (pictured_pixels(problem) == 0 || !fits_problem(candidate, problem)) return std::nullopt;
  const viewer::Subject subject{problem, candidate, verdict, most_work};
  const bb_detector* detector = problem.inputs().detector;
  Picture picture = detector != nullptr ? viewer::draw_image(subject, *detector)
                    : problem.kernel() == SpotFinding::kKernel ? viewer::draw_spots(subject)
                                                               : viewer::draw_reflections(subject);
  picture.title = title;
  picture.verdict = verdict;
  return picture;
}

}  // namespace braggbench
