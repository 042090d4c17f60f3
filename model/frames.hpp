// Owner of the arrays and the reader behind frames.h.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "model/frames.h"

namespace braggbench {

// Several threads may call it at once.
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

class Frames {
 public:
  // Held in memory, all of them.
  Frames(FrameLayout layout, std::vector<std::int32_t> pixels)
      : layout_(std::move(layout)), pixels_(std::move(pixels)), view_(view_of(layout_)) {
    view_.pixels.host = pixels_.data();
  }

  // Streamed.
  Frames(FrameLayout layout, FrameReader reader)
      : layout_(std::move(layout)), reader_(std::move(reader)), view_(view_of(layout_)) {
    view_.read_frame = read_frame;
    view_.reader = this;
  }

  Frames(const Frames&) = delete;
  Frames& operator=(const Frames&) = delete;
  ~Frames() = default;

  [[nodiscard]] const bb_frames& view() const { return view_; }
  [[nodiscard]] double total_pixels() const {
    return static_cast<double>(view_.pixel_count) * view_.frame_count;
  }
  // Of streamed frames, so far.
  [[nodiscard]] std::uint64_t read_count() const { return read_count_; }

  // When a run has failed, this throws what the reader threw for the earliest frame, if anything.
  void rethrow_read_error() const {
    const std::lock_guard lock(mutex_);
    if (error_) std::rethrow_exception(error_);
  }

 private:
  static bb_frames view_of(const FrameLayout& layout) {
    bb_frames view{};
    view.struct_size = sizeof view;
    view.panels = layout.panels.data();
    view.pixel_count = layout.pixel_count();
    view.panel_count = static_cast<std::uint32_t>(layout.panels.size());
    view.frame_count = layout.frame_count;
    view.is_sweep = layout.is_sweep ? 1 : 0;
    return view;
  }

  static bb_status read_frame(void* owner, std::uint32_t frame, std::int32_t* pixels,
                              bb_text* reason) {
    Frames& frames = *static_cast<Frames*>(owner);
    ++frames.read_count_;
    try {
      frames.reader_(frame, {pixels, frames.view_.pixel_count});
      return BB_OK;
    } catch (const std::exception& error) {
      std::snprintf(reason->text, sizeof reason->text, "%s", error.what());
      const std::lock_guard lock(frames.mutex_);
      if (frame < frames.failed_frame_) {
        frames.failed_frame_ = frame;
        frames.error_ = std::current_exception();
      }
      return BB_ERROR;
    }
  }

  FrameLayout layout_;
  std::vector<std::int32_t> pixels_;
  FrameReader reader_;
  bb_frames view_;
  std::atomic<std::uint64_t> read_count_ = 0;
  mutable std::mutex mutex_;
  std::uint32_t failed_frame_ = UINT32_MAX;
  std::exception_ptr error_;
};

}  // namespace braggbench
