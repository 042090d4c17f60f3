// Uses a caller's Log, whose functions may be unset.
#pragma once

#include "api/braggbench.hpp"
#include "support/input_context.hpp"

namespace braggbench {

inline void tell(const Log& log, const std::string& message) {
  if (log.on_message) log.on_message(message);
}

inline void tell_warnings(const Log& log, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) tell(log, "warning: " + warning);
}

inline void tell_all(const Log& log, const InputContext& context) {
  tell_warnings(log, context.warnings());
  for (const std::string& note : context.notes()) tell(log, note);
}

inline void stop_if_cancelled(const Log& log) {
  if (log.is_cancelled && log.is_cancelled()) throw Cancelled();
}

// The log must outlive the result.
inline FrameReader cancellable(const FrameReader& read, const Log& log) {
  return [read, &log](std::uint32_t frame, std::span<std::int32_t> pixels) {
    stop_if_cancelled(log);
    read(frame, pixels);
    if (log.on_frame_read) log.on_frame_read();
  };
}

// A chunk that is refused is asked for again as pixels, which then throws.
inline std::optional<FrameChunks> cancellable(std::optional<FrameChunks> chunks, const Log& log) {
  if (!chunks) return {};
  chunks->reader = [read = chunks->reader, &log](std::uint32_t frame,
                                                 std::span<std::uint8_t> room) {
    stop_if_cancelled(log);
    const std::size_t size_bytes = read(frame, room);
    if (size_bytes > 0 && log.on_frame_read) log.on_frame_read();
    return size_bytes;
  };
  return chunks;
}

}  // namespace braggbench
