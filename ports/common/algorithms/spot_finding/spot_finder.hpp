// An uploaded spot-finding problem, and the order of its steps.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "ports/common/algorithms/frames/uploaded_frames.hpp"
#include "ports/common/algorithms/spot_finding/spots.hpp"
#include "ports/common/algorithms/spot_finding/threshold.hpp"
#include "ports/common/interface/device_vector.hpp"

namespace braggbench::ports {

template <class Device>
class SpotFinder {
 public:
  using Problem = bb_spot_finding;
  static constexpr const char* kKernel = "spot_finding";

  explicit SpotFinder(bb_context& context) : context_(context) {}

  void load(const bb_spot_finding& problem, std::uint64_t /*unchanged_parts*/) {
    problem_ = &problem;
    frames_.load(*problem.frames);
    const std::uint64_t words = frames_.batch_bitmap_words();
    strong_.chunk_shift = CountedBits::chunk_shift_for(64 * words);
    strong_.words = bitmaps_.resize(words + strong_.chunks_for(64 * words) + 1);
    strong_.counts = strong_.words + words;
    are_bitmaps_clear_ = false;
    clear_bitmaps();
    length_.on_device = strong_.words + bitmaps_.size() - 1;
    // Few frames have more, and a device that queues its work must be given room in advance.
    constexpr std::uint64_t kPixelsForEachStrong = 32;
    listed_ = 0;
    make_room(Device::kQueuesWork ? 64 * words / kPixelsForEachStrong : 1);
    if (Device::kQueuesWork) make_room_for_sets();
  }

  [[nodiscard]] std::vector<BufferRange> outputs() const {
    return {pixels_.range(), spots_.range()};
  }

  void run() {
    listed_ = 0;
    frames_.for_each_batch([&](const FrameBatch& batch) {
      mark_strong_pixels(batch);
      while (!try_to_list(batch)) make_room(listed_ + *totals_.pixels);
      listed_ = *totals_.pixels;
    });
    are_bitmaps_clear_ = true;
    pixels_.resize(listed_);
    spots_.resize(*totals_.spots);
  }

 private:
  using Intrinsics = typename Device::Intrinsics;

  void clear_bitmaps() {
    if (!std::exchange(are_bitmaps_clear_, true))
      each_short(device_, bitmaps_.size(), Fill<std::uint64_t>{bitmaps_.data(), 0});
  }

  void mark_strong_pixels(const FrameBatch& batch) {
    clear_bitmaps();
    are_bitmaps_clear_ = false;
    Threshold threshold{*problem_, batch, Device::kBandRows, 0, 0, 0, strong_};
    const bb_frames& frames = *problem_->frames;
    std::for_each_n(frames.panels, frames.panel_count, [&](const bb_frame_panel& panel) {
      threshold.bands_in_panel =
          std::max(threshold.bands_in_panel, (panel.slow_count - 1) / Device::kBandRows + 1);
      threshold.widest_panel = std::max(threshold.widest_panel, panel.fast_count);
      threshold.least_trusted = std::min(threshold.least_trusted, panel.least_trusted);
    });
    device_.mark_strong(threshold);
  }

  // After the last batch it goes on to the spots, so that the host waits only once. Returns whether
  // the list was long enough.
  bool try_to_list(const FrameBatch& batch) {
    const bool is_last = batch.end() == problem_->frames->frame_count;
    const ListStrongPixels step{batch, strong_, list_.data(), listed_, length_, totals_, is_last};
    device_.each_team(step.chunks(), step);
    if (is_last) connect(batch.first);
    context_.synchronize();
    if (*totals_.pixels >= UINT32_MAX) throw std::length_error("over 2^32 pixels are strong");
    return *totals_.pixels <= length_.most;
  }

  void make_room(std::uint64_t pixel_count) {
    length_.most = std::min<std::uint64_t>(pixel_count, UINT32_MAX - 1);
    DeviceVector<StrongPixel> longer(context_);
    device_.each(listed_, Copy<StrongPixel>{list_.data(), longer.resize(length_.most)});
    list_ = std::move(longer);
  }

  ConnectedSets make_room_for_sets() {
    const std::uint64_t most = length_.most;
    pixels_.resize(most);
    spots_.resize(most / std::max(problem_->min_spot_size, 1U));
    const std::uint64_t word_count = CountedBits::words_for(most);
    std::uint64_t* const words = kept_.resize(2 * word_count);
    return {*problem_,
            frames_.geometry(),
            list_.data(),
            tallies_.resize(most),
            {words, words + word_count},
            length_.on_device};
  }

  void connect(std::uint32_t first_marked_frame) {
    const ConnectedSets sets = make_room_for_sets();
    each_listed_in_turn(device_, length_, JoinNeighbours<Intrinsics>{sets},
                        TallySets<Intrinsics>{sets}, ChooseSpots<Intrinsics>{sets},
                        WriteSpots<Intrinsics>{sets, spots_.data(), pixels_.data(), totals_,
                                               strong_, first_marked_frame});
  }

  bb_context& context_;
  Device device_{context_};
  Totals totals_{context_.mailbox().data(), context_.mailbox().data() + 1};
  const bb_spot_finding* problem_ = nullptr;
  UploadedFrames<Device> frames_{context_};

  // A batch's bitmaps, their counts and the list's length, which one step clears.
  DeviceVector<std::uint64_t> bitmaps_{context_};
  bool are_bitmaps_clear_ = false;
  CountedBits strong_{};
  ListLength length_{};
  std::uint64_t listed_ = 0;  // of earlier batches

  DeviceVector<StrongPixel> list_{context_};
  DeviceVector<SpotTally> tallies_{context_};
  DeviceVector<std::uint64_t> kept_{context_};
  DeviceVector<bb_strong_pixel> pixels_{context_};
  DeviceVector<bb_spot> spots_{context_};
};

template <class Device>
void run_spot_finding(SpotFinder<Device>& finder) {
  finder.run();
}

}  // namespace braggbench::ports
