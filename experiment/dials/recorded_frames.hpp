// The pixels of a recording, as the kernels want them: integers of one gain, by panel, masked, and
// less any pedestal. docs/frames.md explains the units.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "experiment/dials/pixel_corrections.hpp"
#include "experiment/dials/recording.hpp"
#include "formats/images/frame_file.hpp"
#include "model/frames.hpp"

namespace braggbench::expt {

// Users see the detector's own unit, or photons where pixels differ in gain. The kernels count in
// steps, which are finer if the values are not whole numbers.
struct PixelUnit {
  double gain = 1;   // units for a photon
  double steps = 1;  // in a unit; a power of two

  // With this gain, and the threshold in steps.
  [[nodiscard]] SpotCriteria for_kernels(SpotCriteria criteria) const;
  // From the kernels' steps to units.
  void restore(std::span<bb_reflection> reflections) const;
  void restore(std::span<bb_spot> spots) const;
};

struct RecordedFrames {
  FrameLayout layout;
  // It keeps no frame, and needs nothing of the recording. It throws an InputError for a damaged
  // frame, and for one whose size contradicts the detector.
  FrameReader reader;
  PixelUnit unit;
  // The reader's frames as they are stored, if a GPU can decode them. It looks at the file, so it
  // is called only by who wants them. Whoever makes the reader give other pixels must empty this.
  std::function<std::optional<FrameChunks>()> chunks{};

  // Numbered from `first`.
  [[nodiscard]] RecordedFrames part(std::uint32_t first, std::uint32_t count) const;
};

// Keeps a file open, and the masks and gains read, from one recording to the next. Several threads
// may use it at once.
class FrameCache {
 public:
  FrameFile open(const std::filesystem::path& path);
  // To open a file is to read its mask, which for a large detector takes long.
  void adopt(const std::filesystem::path& path, const FrameFile& file);
  void adopt_file_of(FrameCache& other);
  // `panels` are those of the detector, but perhaps for a gain that is the same in every call.
  std::shared_ptr<const PixelCorrections> corrections(
      const std::shared_ptr<const Detector>& detector, const std::vector<Panel>& panels,
      const PixelFiles& files);

 private:
  std::mutex file_mutex_;
  std::optional<std::pair<std::filesystem::path, FrameFile>> file_;
  std::mutex corrections_mutex_;
  std::pair<std::shared_ptr<const Detector>, PixelFiles> corrected_;
  std::shared_ptr<const PixelCorrections> corrections_;
};

// `gain` replaces the gains of the panels and of any gain file. It opens the first image, and reads
// them all if only their values can tell how fine a step may be.
RecordedFrames open_frames(const Recording& recording, std::optional<double> gain = {},
                           std::shared_ptr<FrameCache> cache = std::make_shared<FrameCache>());

// One frame after the other.
std::vector<std::int32_t> read_all(const FrameLayout& layout, const FrameReader& reader);

}  // namespace braggbench::expt
