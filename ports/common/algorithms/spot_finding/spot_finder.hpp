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
    bitmaps_.resize(frames_.batch_bitmap_words());
    starts_.resize(frames_.batch_bitmap_words());
  }

  [[nodiscard]] std::vector<BufferRange> outputs() const {
    return {pixels_.range(), spots_.range()};
  }

  void run() {
    start();
    frames_.for_each_batch([&](const FrameBatch& batch) { list_strong_pixels(batch); });
    connect();
  }

 private:
  using Intrinsics = typename Device::Intrinsics;

  void start() {
    list_.resize(0);
    std::vector<Band> bands;
    widest_panel_ = 0;
    for (std::uint32_t number = 0; number < problem_->frames->panel_count; ++number) {
      const FramePanel panel{problem_->frames->panels[number]};
      widest_panel_ = std::max(widest_panel_, panel.fast_count);
      for (int row = 0; row < panel.height(); row += Device::kBandRows)
        bands.push_back({number, row, std::min(row + Device::kBandRows, panel.height())});
    }
    plan_.clear();
    band_count_ = static_cast<std::uint32_t>(bands.size());
    bands_ = plan_.place(std::move(bands));
  }

  void list_strong_pixels(const FrameBatch& batch) {
    const std::uint64_t words = batch.bitmap_words();
    std::uint64_t* bitmaps = filled(device_, bitmaps_, words, std::uint64_t{0});
    device_.mark_strong(Threshold{*problem_, batch, bands_, band_count_, widest_panel_, bitmaps});
    device_.each(words, CountStrongPixels<Intrinsics>{bitmaps, starts_.resize(words)});
    device_.exclusive_sum(starts_.data(), words);
    StrongPixel* added = lengthen_list(starts_.back());
    device_.each(words, ListStrongPixels<Intrinsics>{batch, bitmaps, starts_.data(), added});
  }

  StrongPixel* lengthen_list(std::uint64_t added) {
    const std::size_t size = list_.size();
    if (size + added >= UINT32_MAX) throw std::length_error("over 2^32 pixels are strong");
    if (size + added > list_.capacity()) {
      DeviceVector<StrongPixel> longer(context_);
      device_.each(size, Copy<StrongPixel>{list_.data(), longer.resize(2 * size + added)});
      list_ = std::move(longer);
    }
    return list_.resize(size + added) + size;
  }

  void connect() {
    const auto count = static_cast<std::uint32_t>(list_.size());
    const ConnectedSets sets{*problem_,
                             frames_.geometry(),
                             list_.data(),
                             parents_.resize(count),
                             tallies_.resize(count),
                             kept_.resize(count + 1)};
    device_.each(count, StartSets{sets});
    device_.each(count, JoinNeighbours<Intrinsics>{sets});
    device_.each(count, TallySets<Intrinsics>{sets});
    device_.each(count + 1, ChooseSpots{sets, count});
    device_.exclusive_sum(sets.kept, count + 1);
    device_.each(count,
                 WriteSpots<Intrinsics>{sets, spots_.resize(kept_.back()), pixels_.resize(count)});
  }

  bb_context& context_;
  Device device_{context_};
  const bb_spot_finding* problem_ = nullptr;
  UploadedFrames<Device> frames_{context_};

  DeviceArrays plan_{context_};
  const Band* bands_ = nullptr;
  std::uint32_t band_count_ = 0;
  std::uint32_t widest_panel_ = 0;

  DeviceVector<std::uint64_t> bitmaps_{context_};
  DeviceVector<std::uint64_t> starts_{context_};
  DeviceVector<StrongPixel> list_{context_};
  DeviceVector<std::uint32_t> parents_{context_};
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
