#include "campaign/files/image_encoder.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include <zlib.h>

#include "support/files.hpp"

namespace braggbench {

std::uint64_t checksum_of(std::span<const std::uint8_t> bytes) {
  return std::stoull(hash_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()}), nullptr,
                     16);
}

ImageRecord record_of(const std::vector<std::uint32_t>& counts) {
  std::uint64_t total = 0;
  std::uint32_t brightest = 0;
  for (const std::uint32_t count : counts) {
    total += count;
    brightest = std::max(brightest, count);
  }
  return {total, brightest,
          checksum_of({reinterpret_cast<const std::uint8_t*>(counts.data()),
                       counts.size() * sizeof(std::uint32_t)})};
}

void ImageEncoder::encode(std::span<const std::uint32_t> counts) {
  // Poisson noise repeats nothing but runs, so a search for other matches would only cost time.
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, kMemoryLevel, Z_RLE) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> open_stream(&stream, deflateEnd);

  plane_.resize(stack_.size());
  for (const unsigned shift : {0U, 8U, 16U, 24U}) {
    stack_.for_each_pixel([=, plane = plane_.data()](std::size_t element, std::size_t position,
                                                     std::uint32_t, std::uint32_t) {
      plane[position] = std::min<std::uint32_t>(counts[element], INT32_MAX) >> shift;
    });
    stream.next_in = plane_.data();
    stream.avail_in = plane_.size();
    do {
      if (stream.total_out == chunk_.size()) chunk_.resize(chunk_.size() + plane_.size() / 4 + 64);
      stream.next_out = chunk_.data() + stream.total_out;
      stream.avail_out = chunk_.size() - stream.total_out;
      deflate(&stream, shift == 24 ? Z_FINISH : Z_NO_FLUSH);
    } while (stream.avail_out == 0);
  }
  size_bytes_ = stream.total_out;
}

}  // namespace braggbench
