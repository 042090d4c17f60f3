// The frames of frames.h, held in memory or streamed from a reader.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "model/chunks.hpp"
#include "model/frames.h"
#include "model/problem.hpp"
#include "model/uncached_copy.hpp"

namespace braggbench {

// Writes the pixels of one frame. Several threads may call it at once.
using FrameReader = std::function<void(std::uint32_t frame, std::span<std::int32_t> pixels)>;

struct FrameLayout {
  std::vector<bb_frame_panel> panels;
  std::uint32_t frame_count = 1;
  bool is_sweep = false;

  [[nodiscard]] std::uint64_t pixel_count() const {
    const bb_frame_panel& last = panels.back();
    return last.first_pixel + std::uint64_t{last.fast_count} * last.slow_count;
  }
};

// What bb_frames::reader points to. It keeps a reader's exceptions from crossing the C interface.
class FrameFeed {
 public:
  FrameFeed(FrameReader reader, std::uint64_t pixel_count)
      : reader_(std::move(reader)), pixel_count_(pixel_count) {}

  static bb_status read_frame(void* self, std::uint32_t frame, std::int32_t* pixels,
                              bb_text* reason) {
    FrameFeed& feed = *static_cast<FrameFeed*>(self);
    ++feed.read_count_;
    try {
      feed.reader_(frame, {pixels, feed.pixel_count_});
      return BB_OK;
    } catch (const std::exception& error) {
      std::snprintf(reason->text, sizeof reason->text, "%s", error.what());
      const std::lock_guard lock(feed.mutex_);
      if (frame < feed.failed_frame_) {
        feed.failed_frame_ = frame;
        feed.error_ = std::current_exception();
      }
      return BB_ERROR;
    }
  }

  // How often a frame of this view has been asked for; 0 if the frames are not streamed.
  static std::uint64_t read_count(const bb_frames& frames) {
    return frames.reader == nullptr ? 0
                                    : static_cast<FrameFeed*>(frames.reader)->read_count_.load();
  }

  // Returns work(). If that fails because a frame could not be read, it throws the reader's own
  // error for the earliest such frame.
  template <class Work>
  static auto with_read_errors(const bb_frames& frames, const Work& work) {
    try {
      return work();
    } catch (const std::exception&) {
      if (auto* feed = static_cast<FrameFeed*>(frames.reader)) {
        const std::lock_guard lock(feed->mutex_);
        if (feed->error_) std::rethrow_exception(feed->error_);
      }
      throw;
    }
  }

 private:
  FrameReader reader_;
  std::uint64_t pixel_count_;
  std::atomic<std::uint64_t> read_count_ = 0;
  std::mutex mutex_;
  std::uint32_t failed_frame_ = UINT32_MAX;
  std::exception_ptr error_;
};

// The bb_chunks of some frames, as a value.
struct FrameChunks {
  bb_chunks format;  // of its pointers only `bins` counts
  std::shared_ptr<const std::vector<std::uint64_t>> mask;
  std::function<std::size_t(std::uint32_t frame, std::span<std::uint8_t> room)> reader;

  static std::uint64_t read(void* self, std::uint32_t frame, std::uint8_t* room,
                            std::uint64_t room_bytes) {
    try {
      return static_cast<FrameChunks*>(self)->reader(frame, {room, room_bytes});
    } catch (const std::exception&) {
      return 0;
    }
  }
};

struct Frames {
  FrameLayout layout;
  std::vector<std::int32_t> pixels{};  // of all frames, one after the other
  bool is_streamed = false;            // then a port fetches one frame at a time
  FrameReader reader{};                // if set, the frames are streamed from it, not from `pixels`
  std::optional<FrameChunks> chunks{};  // of the reader's frames

  [[nodiscard]] double total_pixels() const {
    return static_cast<double>(layout.pixel_count()) * layout.frame_count;
  }

  [[nodiscard]] View<bb_frames> view() const {
    View<bb_frames> view;
    view.panels = layout.panels.data();
    view.pixel_count = layout.pixel_count();
    view.panel_count = count_of(layout.panels);
    view.frame_count = layout.frame_count;
    view.is_sweep = layout.is_sweep ? 1 : 0;
    if (!is_streamed && !reader) {
      view.pixels.host = pixels.data();
      return view;
    }
    const FrameReader copy = [all = pixels.data()](std::uint32_t frame,
                                                   std::span<std::int32_t> to) {
      copy_past_caches(all + frame * to.size(), to);
    };
    view.read_frame = FrameFeed::read_frame;
    view.reader = view.make<FrameFeed>(reader ? reader : copy, view.pixel_count);
    if (chunks) {
      bb_chunks* lent = view.keep(chunks->format);
      lent->mask = chunks->mask->data();
      lent->read = FrameChunks::read;
      lent->reader = view.keep(*chunks);
      view.chunks = lent;
    }
    return view;
  }
};

}  // namespace braggbench
