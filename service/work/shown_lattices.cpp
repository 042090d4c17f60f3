#include "service/work/shown_lattices.hpp"

#include "api/solving.hpp"
#include "experiment/dials/shadows/shadows.hpp"
#include "experiment/dials/widths/spot_widths.hpp"

namespace braggbench::service {
namespace {

std::optional<std::uint32_t> place_of(const expt::Image& image,
                                      const std::vector<expt::Image>& images) {
  const auto found = std::ranges::find_if(images, [&](const expt::Image& one) {
    return one.frame == image.frame && one.file.native() == image.file.native();
  });
  return found == images.end() ? std::nullopt : std::optional(found - images.begin());
}

}  // namespace

ShownLattices::ShownLattices(const FrameSeries& series, std::optional<double> gain)
    : gain_(gain), cache_(series.cache()) {
  if (series.files().size() > 1 || !expt::is_list(series.files()[0])) return;
  const InputFile list = read_file(series.files()[0]);
  if (std::ranges::none_of(expt::entries_of(list),
                           [](const expt::Entry& entry) { return entry.has("crystal"); }))
    return;
  InputContext context;
  experiments_ = expt::read_experiments(list, {}, context);
}

std::vector<std::uint32_t> ShownLattices::numbers_on(const expt::Image& image) const {
  std::vector<std::uint32_t> numbers;
  for (const expt::Experiment& experiment : experiments_) {
    if (place_of(image, experiment.images)) numbers.push_back(experiment.lattice);
  }
  return numbers;
}

Json ShownLattices::indices_at(const expt::Image& image, const expt::Hit& hit) const {
  Json indices = Json::array();
  for (const expt::Experiment& experiment : experiments_) {
    if (const auto frame = place_of(image, experiment.images))
      indices.push_back(
          expt::json_of(fractional_index(experiment, hit.panel, hit.point_px, *frame + 0.5)));
  }
  return indices;
}

const ShownLattices::Predicted& ShownLattices::predicted_for(const expt::Image& image,
                                                             const WorkingPort& port) {
  const std::vector<std::uint32_t> numbers = numbers_on(image);
  if (last_ && std::ranges::equal(last_->experiments, numbers, {}, &expt::Experiment::lattice))
    return *last_;
  auto next = std::make_unique<Predicted>();
  std::ranges::copy_if(
      experiments_, std::back_inserter(next->experiments),
      [&](const expt::Experiment& one) { return place_of(image, one.images).has_value(); });
  next->recording = expt::group_by_images(next->experiments).front();
  next->frames = expt::open_frames(next->recording, gain_, cache_);
  const expt::SpotSearch search{
      next->frames.layout, next->frames.reader, next->frames.unit.for_kernels({}),
      [&](const SpotFinding& problem) { return find_spots(port, problem); }};
  expt::widen_profiles(next->recording, search, next->experiments);
  expt::estimate_spot_widths(next->recording, search, next->experiments);
  next->predictions = expt::predict(next->recording, {});
  last_ = std::move(next);
  return *last_;
}

Json ShownLattices::predictions_on(const expt::Image& image, const WorkingPort& port) {
  Json lattices = Json::object();
  if (numbers_on(image).empty()) return lattices;
  const Predicted& predicted = predicted_for(image, port);
  const std::uint32_t frame = place_of(image, predicted.recording.images).value();
  for (std::size_t n = 0; n < predicted.predictions.for_kernel.size(); ++n) {
    const bb_prediction& one = predicted.predictions.for_kernel[n];
    if (frame < one.first_frame || frame >= one.end_frame) continue;
    const auto [h, k, l] = predicted.predictions.reflections[n].index;
    const std::uint32_t lattice = predicted.recording.lattices[one.lattice].experiment->lattice;
    lattices[std::to_string(lattice)].push_back(
        {one.panel, one.x, one.y, fmt::format("{} {} {}", h, k, l)});
  }
  return lattices;
}

// The reference would take minutes over a long sweep, so it learns from the frames nearby.
std::vector<reference::PixelUse> ShownLattices::pixel_uses_on(const expt::Image& image,
                                                              const WorkingPort& port) {
  constexpr std::uint32_t kMostFrames = 21;
  if (numbers_on(image).empty()) return {};
  const Predicted& predicted = predicted_for(image, port);
  const std::uint32_t frame = place_of(image, predicted.recording.images).value();
  const std::uint32_t count = std::min(kMostFrames, predicted.frames.layout.frame_count);
  const std::uint32_t first =
      std::min(frame - std::min(frame, count / 2), predicted.frames.layout.frame_count - count);
  const expt::RecordedFrames near = predicted.frames.part(first, count);

  Integration problem{{{.layout = near.layout, .reader = near.reader}, near.unit.for_kernels({})},
                      {},
                      count_of(predicted.recording.lattices)};
  for (bb_prediction one : predicted.predictions.for_kernel) {
    if (one.end_frame <= first || one.first_frame >= first + count) continue;
    one.z -= first;
    one.first_frame = std::max(one.first_frame, first) - first;
    one.end_frame = std::min(one.end_frame - first, count);
    problem.predictions.push_back(one);
  }
  const shadows::Tiling tiling(near.layout.panels,
                               predicted.recording.lattices[0].experiment->beam);
  shadows::Shadows shadows(near.layout, tiling, problem.spot_finding.criteria.gain, near.reader);
  problem.spot_finding.frames.reader = [&](std::uint32_t number, std::span<std::int32_t> pixels) {
    near.reader(number, pixels);
    shadows.mask(number, pixels);
  };
  return reference::pixel_uses(problem.view(), frame - first);
}

}  // namespace braggbench::service
