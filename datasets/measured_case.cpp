#include "datasets/measured_case.hpp"

#include <utility>

#include "experiment/dials/recorded_frames.hpp"
#include "experiment/dials/widths/spot_widths.hpp"
#include "reference/spot_finding.hpp"
#include "support/limits.hpp"

namespace braggbench {

Integration read_measured_case(const std::string& expt_file, const SpotCriteria& criteria,
                               InputContext& context) {
  std::vector<expt::Experiment> experiments =
      expt::read_experiments(context.read(expt_file), {}, context);
  const std::vector<expt::Recording> recordings = expt::group_by_images(experiments);
  if (recordings.size() > 1)
    reject("{}: a case takes one sweep, or stills from one detector", expt_file);
  const expt::Recording& recording = recordings.front();
  require_case_images(expt_file, recording, context);
  const auto [layout, reader, unit, chunks] = expt::open_frames(recording);
  const expt::SpotSearch search{
      layout, reader, expt::PixelUnit{criteria.gain, unit.steps}.for_kernels(criteria),
      [](const SpotFinding& problem) { return reference::find_spots(problem.view()); }};
  std::vector<std::int32_t> pixels = read_case_pixels(layout, reader, context);
  expt::estimate_spot_widths(recording, search, experiments);
  return {{{layout, std::move(pixels)}, search.criteria},
          predict(recording, {}).for_kernel,
          count_of(recording.lattices)};
}

void require_case_images(const std::string& expt_file, const expt::Recording& recording,
                         const InputContext& context) {
  for (const expt::Image& image : expt::images_to_read(recording)) {
    if (is_outside_data(expt_file) && !std::filesystem::exists(image.file))
      context.report_missing(image.file.lexically_normal().string() + " does not exist");
  }
}

std::vector<std::int32_t> read_case_pixels(const FrameLayout& layout, const FrameReader& reader,
                                           InputContext& context) {
  limits::require(static_cast<double>(layout.pixel_count()) * layout.frame_count, limits::kPixels,
                  "pixels in all frames of a case");
  std::vector<std::int32_t> pixels = expt::read_all(layout, reader);
  context.add_content(bytes_of(pixels));
  return pixels;
}

}  // namespace braggbench
