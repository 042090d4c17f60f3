// A copy of a large frame. Ordinary stores first read each line that they fill, which is a third of
// the memory's traffic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace braggbench {

inline void copy_past_caches(const std::int32_t* from, std::span<std::int32_t> to) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t kStep = sizeof(__m128i) / sizeof *from;
  for (; done < to.size() && reinterpret_cast<std::uintptr_t>(&to[done]) % sizeof(__m128i) != 0;
       ++done) {
    to[done] = from[done];
  }
  for (; done + kStep <= to.size(); done += kStep) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(&to[done]),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
  _mm_sfence();
#endif
  std::copy(from + done, from + to.size(), to.data() + done);
}

}  // namespace braggbench
