// The stills and sweeps of bare files, in the order of their names, as dials.import takes them.
// Of a series of stills only the first header is read beforehand, so that a long one starts at
// once.
#include <algorithm>

#include "experiment/dials/lists/captures.hpp"
#include "experiment/headers/frame_header.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "support/parallel.hpp"

namespace braggbench::expt {
namespace {

namespace fs = std::filesystem;

// A file's name with # for each digit of its image's number.
struct Numbered {
  std::string pattern;
  std::int64_t number = 1;
  std::string unnumbered{};  // with one # for all the digits
};

// The number is the last run of digits, but for those of an ending such as .bz2.
Numbered numbered_name(const fs::path& file) {
  const std::string name = file.filename();
  const std::string stem = file.extension() == ".bz2" ? file.stem() : file.filename();
  const std::size_t end = stem.find_last_of("0123456789") + 1;
  const std::size_t start = end == 0 ? 0 : stem.find_last_not_of("0123456789", end - 1) + 1;
  if (end == 0 || end - start > 9 || name.find('#') != std::string::npos) return {};
  const auto with_marks = [&](std::size_t count) {
    return file.parent_path() / std::string(name).replace(start, end - start, count, '#');
  };
  return {with_marks(end - start), std::stoll(name.substr(start, end - start)), with_marks(1)};
}

// Without leading zeros, a later number may need more digits than the first.
bool is_in_series(const Numbered& first, const Numbered& next) {
  const std::size_t digits = next.pattern.size() - next.unnumbered.size() + 1;
  return next.pattern == first.pattern ||
         (next.unnumbered == first.unnumbered && next.pattern.size() > first.pattern.size() &&
          std::to_string(next.number).size() == digits);
}

// By name, but 9 comes before 10 where only that number differs.
void sort_by_number(std::vector<std::string>& names) {
  constexpr std::size_t kMostDigits = 9;
  std::vector<std::pair<std::string, std::string>> keyed;
  for (std::string& name : names) {
    const Numbered numbered = numbered_name(name);
    std::string key = numbered.pattern.empty() ? name : numbered.unnumbered;
    if (!numbered.pattern.empty())
      key.replace(key.rfind('#'), 1, fmt::format("{:0{}}", numbered.number, kMostDigits));
    keyed.emplace_back(std::move(key), std::move(name));
  }
  std::ranges::sort(keyed);
  for (std::size_t n = 0; n < names.size(); ++n) names[n] = std::move(keyed[n].second);
}

bool continues(const FrameHeader& sweep, std::int64_t frames, const FrameHeader& next) {
  const double gap_deg =
      next.start_deg - sweep.start_deg - static_cast<double>(frames) * sweep.step_deg;
  return std::abs(next.step_deg / sweep.step_deg - 1) < 0.01 &&
         std::abs(std::remainder(gap_deg, 360)) < 0.1 * std::abs(sweep.step_deg) &&
         std::abs(next.wavelengths_A[0] / sweep.wavelengths_A[0] - 1) < 1e-4 &&
         next.detector == sweep.detector && next.goniometer == sweep.goniometer;
}

// Nothing if the file is damaged, which shows again when its turn comes.
std::shared_ptr<const FrameHeader> header_if_sound(const fs::path& file, FrameCache& cache) {
  try {
    return std::make_shared<FrameHeader>(read_frame_header(file, cache.open(file)));
  } catch (const UntrustedHeader&) {
    throw;
  } catch (const InputError&) {
    return nullptr;
  }
}

class CapturesInFiles final : public Captures {
 public:
  CapturesInFiles(const std::vector<fs::path>& files, std::optional<double> gain) : gain_(gain) {
    for (const fs::path& file : files) names_.push_back(absolute_image_name(file));
    sort_by_number(names_);
    names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
    for (std::size_t file = 0; file < names_.size();) file = add_series_from(file);
  }

  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] bool is_sweep(std::size_t number) const override {
    return series_of(number).sweep_frames > 0;
  }

  [[nodiscard]] Capture at(std::size_t number, FrameCache& cache) const override {
    const Series& series = series_of(number);
    const std::size_t place = number - series.first_capture;
    const fs::path file = names_[series.first_file + (series.header ? 0 : place)];
    if (only_file_) cache.adopt(file, *only_file_);
    const auto header =
        series.header ? series.header
                      : std::make_shared<FrameHeader>(read_frame_header(file, cache.open(file)));
    if (!series.header && (header->step_deg != 0 || header->frame_count > 1))
      reject("{} is no single still, as those before it are; give it apart from them",
             file.string());
    const auto frame = static_cast<std::uint32_t>(series.header ? place : 0);

    Capture capture{{fmt::format("{}-{}", hash_of(file.string()), frame), {}},
                    {},
                    static_cast<std::int32_t>(number)};
    try {
      capture.entry.set("beam", header->beam_at(frame));
      capture.entry.set("detector", with_gain(header->detector_at(frame)));
    } catch (const UntrustedHeader& error) {
      reject("{}, frame {}: {}", file.string(), frame + 1, error.what());
    }
    add_images(capture, file, *header, frame, series.sweep_frames);
    capture.experiment = experiment_of(capture.entry, file);
    return capture;
  }

  [[nodiscard]] std::optional<std::size_t> holder_of(std::int32_t id,
                                                     const std::string& /*identifier*/,
                                                     double /*z*/) const override {
    if (id < 0) return size_ == 1 ? std::optional(0) : std::nullopt;
    return static_cast<std::size_t>(id) < size_ ? std::optional(id) : std::nullopt;
  }

 private:
  // One sweep, the stills of one file, or one still for each of several files.
  struct Series {
    std::size_t first_capture;
    std::size_t first_file;
    std::shared_ptr<const FrameHeader> header;  // null for the last of those
    std::int64_t sweep_frames;
  };

  [[nodiscard]] const Series& series_of(std::size_t number) const {
    return *std::prev(std::ranges::upper_bound(series_, number, {}, &Series::first_capture));
  }

  void add(std::size_t file, std::shared_ptr<const FrameHeader> header, std::int64_t sweep_frames,
           std::size_t captures) {
    series_.push_back({size_, file, std::move(header), sweep_frames});
    size_ += captures;
  }

  // Returns the first file that it has not taken.
  std::size_t add_series_from(std::size_t first) {
    FrameCache cache;
    const std::shared_ptr<const FrameHeader> header = header_if_sound(names_[first], cache);
    if (header && names_.size() == 1) only_file_ = cache.open(names_[first]);
    if (!header) {
      add(first, nullptr, 0, 1);
      return first + 1;
    }
    const bool turns = header->step_deg != 0;
    if (hdf5::is_hdf5_file(names_[first])) {
      // A lone still's header is read again in its turn, so that thousands take no memory.
      add(first, turns || header->frame_count > 1 ? header : nullptr,
          turns ? header->frame_count : 0, turns ? 1 : header->frame_count);
      return first + 1;
    }
    const Numbered name = numbered_name(names_[first]);
    std::size_t end = first + 1;
    for (; end < names_.size() && !name.pattern.empty(); ++end) {
      const Numbered next = numbered_name(names_[end]);
      if (!is_in_series(name, next)) break;
      if (turns && next.number != name.number + static_cast<std::int64_t>(end - first)) break;
    }
    if (!turns) {
      add(first, nullptr, 0, end - first);
      return end;
    }
    const std::size_t frames = sweep_length(*header, first, end);
    add(first, header, static_cast<std::int64_t>(frames), 1);
    return first + frames;
  }

  // A damaged file counts as a frame of the sweep.
  [[nodiscard]] std::size_t sweep_length(const FrameHeader& header, std::size_t first,
                                         std::size_t end) const {
    std::atomic<std::size_t> length = end - first;
    in_parallel(end - first - 1, 1, [&](std::uint64_t before, std::size_t /*worker*/) {
      const std::size_t frame = before + 1;
      if (frame >= length) return;
      FrameCache cache;
      const auto next = header_if_sound(names_[first + frame], cache);
      if (!next || continues(header, static_cast<std::int64_t>(frame), *next)) return;
      for (std::size_t known = length;
           frame < known && !length.compare_exchange_weak(known, frame);) {
      }
    });
    return length;
  }

  [[nodiscard]] Json with_gain(Json detector) const {
    for (Json& panel : detector["panels"]) {
      if (gain_) panel["gain"] = *gain_;
    }
    return detector;
  }

  // As in DIALS, a still has a scan and a goniometer if its file is numbered and states an angle.
  static void add_images(Capture& capture, const fs::path& file, const FrameHeader& header,
                         std::uint32_t frame, std::int64_t sweep_frames) {
    const bool is_nexus = header.frame_count > 1 || hdf5::is_hdf5_file(file);
    const Numbered name = is_nexus ? Numbered() : numbered_name(file);
    Json imageset{{"mask", nullptr}, {"gain", nullptr}, {"pedestal", nullptr},
                  {"dx", nullptr},   {"dy", nullptr},   {"params", Json::object()}};
    if (sweep_frames == 0 && (name.pattern.empty() || header.goniometer.is_null())) {
      imageset.update({{"__id__", "ImageSet"}, {"images", {file.string()}}});
      if (is_nexus) imageset["single_file_indices"] = {frame};
    } else {
      if (file.filename().string().find('#') != std::string::npos)
        reject("{}: an experiment list cannot name a sweep that has # in its name", file.string());
      imageset.update({{"__id__", "ImageSequence"},
                       {"template", name.pattern.empty() ? file.string() : name.pattern}});
      for (std::int64_t n = 0; is_nexus && n < sweep_frames; ++n)
        imageset["single_file_indices"].push_back(n);
      capture.entry.set("goniometer", header.goniometer);
      capture.entry.set("scan", scan_of(name.number, std::max<std::int64_t>(sweep_frames, 1),
                                        header.start_deg, header.step_deg));
      capture.first_z = static_cast<double>(name.number - 1);
    }
    capture.entry.set("imageset", std::move(imageset));
  }

  std::optional<double> gain_;
  std::vector<std::string> names_;
  std::optional<FrameFile> only_file_;  // so that it is opened once
  std::vector<Series> series_;
  std::size_t size_ = 0;
};

}  // namespace

std::unique_ptr<Captures> captures_in_files(const std::vector<std::filesystem::path>& files,
                                            std::optional<double> gain) {
  return std::make_unique<CapturesInFiles>(files, gain);
}

}  // namespace braggbench::expt
