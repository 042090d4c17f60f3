#include "experiment/dials/recording.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace braggbench::expt {
namespace {

bool have_equal_sizes(const Detector& one, const Detector& other) {
  return std::equal(one.panels().begin(), one.panels().end(), other.panels().begin(),
                    other.panels().end(), [](const Panel& a, const Panel& b) {
                      return a.fast_count == b.fast_count && a.slow_count == b.slow_count;
                    });
}

// One recording for each still and each sweep. A lattice may be seen on a part of a sweep only.
std::vector<Recording> share_images(const std::vector<Experiment>& experiments) {
  std::vector<const Experiment*> longest_first(experiments.size());
  std::iota(longest_first.begin(), longest_first.end(), experiments.data());
  std::stable_sort(longest_first.begin(), longest_first.end(),
                   [](auto* a, auto* b) { return a->images.size() > b->images.size(); });

  std::vector<Recording> recordings;
  std::map<std::filesystem::path, std::vector<std::size_t>> holders;  // of a file's images
  for (const Experiment* experiment : longest_first) {
    const std::vector<Image>& images = experiment->images;
    const auto join = [&](std::size_t holder) {
      Recording& recording = recordings[holder];
      const auto first = std::search(recording.images.begin(), recording.images.end(),
                                     images.begin(), images.end());
      if (first == recording.images.end() || recording.is_sweep() != experiment->scan.has_value())
        return false;
      if (!have_equal_sizes(recording.detector(), *experiment->detector)) {
        reject("lattices {} and {} share images, but their panels differ in size",
               recording.lattices.front().experiment->lattice, experiment->lattice);
      }
      recording.lattices.push_back(
          {experiment, static_cast<std::uint32_t>(first - recording.images.begin())});
      return true;
    };
    const std::vector<std::size_t>& candidates = holders[images.front().file];
    if (std::any_of(candidates.begin(), candidates.end(), join)) continue;
    for (const Image& image : images) {
      std::vector<std::size_t>& known = holders[image.file];
      if (known.empty() || known.back() != recordings.size()) known.push_back(recordings.size());
    }
    recordings.push_back({images, {{experiment, 0}}});
  }
  std::sort(recordings.begin(), recordings.end(), [](const Recording& a, const Recording& b) {
    return a.lattices.front().experiment < b.lattices.front().experiment;
  });
  return recordings;
}

}  // namespace

std::vector<Recording> group_by_images(const std::vector<Experiment>& experiments) {
  std::vector<Recording> recordings;
  for (Recording& next : share_images(experiments)) {
    if (recordings.empty() || next.is_sweep() || recordings.back().is_sweep() ||
        &recordings.back().detector() != &next.detector()) {
      recordings.push_back(std::move(next));
      continue;
    }
    Recording& stills = recordings.back();
    for (const Lattice& lattice : next.lattices)
      stills.lattices.push_back(
          {lattice.experiment, static_cast<std::uint32_t>(stills.images.size())});
    stills.images.push_back(next.images.front());
  }
  return recordings;
}

std::vector<bool> excluded_frames(const Recording& recording) {
  std::vector<bool> is_excluded(recording.images.size(), true);
  for (const auto& [experiment, offset] : recording.lattices) {
    for (const FrameRange range : experiment->valid_ranges())
      std::fill_n(is_excluded.begin() + offset + range.first, range.end - range.first, false);
  }
  return is_excluded;
}

std::vector<Image> images_to_read(const Recording& recording) {
  const std::vector<bool> is_excluded = excluded_frames(recording);
  std::vector<Image> images;
  for (std::size_t frame = 0; frame < is_excluded.size(); ++frame) {
    if (!is_excluded[frame]) images.push_back(recording.images[frame]);
  }
  return images;
}

void require_images_exist(const std::string& expt_file, const Recording& recording) {
  for (const Image& image : images_to_read(recording)) {
    if (!std::filesystem::exists(image.file))
      reject("{} names the image {}, which does not exist", expt_file, image.file.string());
  }
}

Predictions predict(const Recording& recording, std::optional<double> dmin_A) {
  std::vector<std::vector<Prediction>> by_lattice;
  std::vector<std::pair<bb_prediction, const Prediction*>> placed;
  for (const auto& [experiment, offset] : recording.lattices) {
    const auto lattice = static_cast<std::uint32_t>(by_lattice.size());
    for (const Prediction& one : by_lattice.emplace_back(predict(*experiment, dmin_A))) {
      placed.emplace_back(
          bb_prediction{one.hit.point_px.x(), one.hit.point_px.y(), one.z + offset, one.hit.panel,
                        lattice, one.first_frame + offset, one.end_frame + offset},
          &one);
    }
  }
  std::stable_sort(placed.begin(), placed.end(), [](const auto& a, const auto& b) {
    return a.first.first_frame < b.first.first_frame;
  });

  Predictions predictions;
  predictions.for_kernel.reserve(placed.size());
  predictions.reflections.reserve(placed.size());
  for (const auto& [for_kernel, reflection] : placed) {
    predictions.for_kernel.push_back(for_kernel);
    predictions.reflections.push_back(*reflection);
  }
  return predictions;
}

}  // namespace braggbench::expt
