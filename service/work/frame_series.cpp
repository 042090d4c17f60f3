#include "service/work/frame_series.hpp"

#include <sys/stat.h>

#include "api/captures/frame_batches.hpp"
#include "experiment/headers/frame_header.hpp"
#include "formats/hdf5/hdf5.hpp"

namespace braggbench::service {
namespace {

// Each frame is a still, with its panels one below the other.
class CapturesWithoutGeometry final : public expt::Captures {
 public:
  CapturesWithoutGeometry(FrameFiles files, double gain, expt::FrameCache& cache) : gain_(gain) {
    std::ranges::sort(files);
    for (const std::filesystem::path& file : files) {
      const std::uint32_t count = hdf5::is_hdf5_file(file) ? cache.open(file).frame_count() : 1;
      limits::require(count, limits::kFrames, "frames");
      for (std::uint32_t frame = 0; frame < count; ++frame) images_.push_back({file, frame});
    }
  }

  [[nodiscard]] std::size_t size() const override { return images_.size(); }
  [[nodiscard]] bool is_sweep(std::size_t /*number*/) const override { return false; }

  [[nodiscard]] expt::Capture at(std::size_t number, expt::FrameCache& cache) const override {
    const FrameFile file = cache.open(images_[number].file);
    const FrameShape shape = file.shape();
    limits::require(shape.panels, limits::kPanels, "panels");
    std::vector<expt::Panel> panels(shape.panels);
    for (std::uint32_t n = 0; n < shape.panels; ++n) {
      expt::Panel& panel = panels[n];
      panel.origin_mm = {0, -(shape.slow_count + 4.0) * n, -1};
      panel.fast = Vector3d::UnitX();
      panel.slow = -Vector3d::UnitY();
      panel.pixel_mm = {1, 1};
      panel.fast_count = shape.fast_count;
      panel.slow_count = shape.slow_count;
      panel.trusted_range = {0, static_cast<double>(file.most_trusted().value_or(INT32_MAX))};
      panel.gain = gain_;
    }
    expt::Capture capture{{}, {}, static_cast<std::int32_t>(number)};
    capture.experiment.beam = {-Vector3d::UnitZ(), Vector3d::UnitY()};
    capture.experiment.detector = std::make_shared<expt::Detector>(std::move(panels));
    capture.experiment.images = {images_[number]};
    return capture;
  }

  [[nodiscard]] std::optional<std::size_t> holder_of(std::int32_t id,
                                                     const std::string& /*identifier*/,
                                                     double /*z*/) const override {
    return static_cast<std::size_t>(id) < size() ? std::optional(id) : std::nullopt;
  }

 private:
  std::vector<expt::Image> images_;
  double gain_;
};

// Of the first and the last, since a long sweep has too many to look at for each request.
std::string versions_of(const FrameFiles& files) {
  std::string versions;
  for (const std::filesystem::path& file : {files.front(), files.back()}) {
    struct stat facts {};
    stat(file.c_str(), &facts);
    versions += fmt::format("{} {} {} {}.{} ", facts.st_dev, facts.st_ino, facts.st_size,
                            facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
  }
  return versions;
}

}  // namespace

FrameSeries::FrameSeries(FrameFiles files, std::optional<double> gain)
    : files_(std::move(files)), versions_(versions_of(files_)) {
  try {
    InputContext context;
    captures_ = expt::Captures::open(files_, gain, context);
  } catch (const expt::UntrustedHeader& error) {
    doubt_ = error.what();
    captures_ = std::make_unique<CapturesWithoutGeometry>(files_, gain.value_or(1), *cache_);
  }
  for (std::size_t number = 0; number < captures_->size(); ++number) {
    const bool is_sweep = captures_->is_sweep(number);
    starts_.push_back(size() + (is_sweep ? capture_at(number)->experiment.images.size() : 1));
  }
}

bool FrameSeries::is_current() const { return versions_of(files_) == versions_; }

void FrameSeries::require_geometry() const {
  if (!doubt_.empty()) throw InputError(doubt_);
}

std::size_t FrameSeries::capture_of(std::uint64_t frame) const {
  if (frame >= size())
    reject("there is no frame {}; {} has {}", frame + 1, files_.front().filename().string(),
           size());
  return std::ranges::upper_bound(starts_, frame) - starts_.begin() - 1;
}

std::shared_ptr<const expt::Capture> FrameSeries::capture_at(std::size_t number) {
  if (!last_capture_.second || last_capture_.first != number)
    last_capture_ = {number, std::make_shared<expt::Capture>(captures_->at(number, *cache_))};
  return last_capture_.second;
}

Stretch FrameSeries::stretch(std::uint64_t first, std::uint64_t most) {
  const std::size_t number = capture_of(first);
  const std::shared_ptr<const expt::Capture> capture = capture_at(number);
  const expt::Experiment& experiment = capture->experiment;
  if (experiment.scan) {
    if (!last_sweep_.second || last_sweep_.first != number)
      last_sweep_ = {number,
                     expt::open_frames({experiment.images, {{&experiment, 0}}}, {}, cache_)};
    const auto start = static_cast<std::uint32_t>(first - starts_[number]);
    const auto count = static_cast<std::uint32_t>(std::min(most, starts_[number + 1] - first));
    return {last_sweep_.second.value().part(start, count), std::vector(count, capture), start};
  }
  Stretch stills{{}, {capture}};
  std::vector<std::uint32_t> frames_in_file{experiment.images[0].frame};
  for (std::size_t next = number + 1; next < std::min(number + most, captures_->size()); ++next) {
    try {
      if (!are_read_alike(experiment, capture_at(next)->experiment)) break;
    } catch (const InputError&) {
      break;  // it is reported in its turn
    }
    stills.captures.push_back(capture_at(next));
    frames_in_file.push_back(stills.captures.back()->experiment.images[0].frame);
  }
  stills.frames = open_stills(experiment, frames_in_file, cache_);
  return stills;
}

}  // namespace braggbench::service
