#include "campaign/files/image_encoder.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <utility>

#include <isa-l/igzip_lib.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // the same functions, with the processor's widest vectors
#endif

#include "formats/hdf5/bitshuffle_encoder.hpp"

namespace braggbench {
namespace {

// So many pixels stay in a core's cache from one pass over them to the next.
constexpr std::size_t kPixelsAtOnce = std::size_t{1} << 13U;
static_assert(kPixelsAtOnce % kBitshuffleBlockElements == 0);

template <class Visit>
void for_each_run(std::span<const std::uint32_t> pixels, const Visit& visit) {
  for (std::size_t first = 0; first < pixels.size(); first += kPixelsAtOnce)
    visit(pixels.subspan(first, std::min(kPixelsAtOnce, pixels.size() - first)));
}

// Returns the run's own maximum.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
std::uint32_t
add_sum_and_maximum(std::span<const std::uint32_t> run, ImageRecord& record) {
  std::uint32_t narrow_sum = 0;
  std::uint32_t brightest = 0;
  for (const std::uint32_t count : run) {
    narrow_sum += count;
    brightest = std::max(brightest, count);
  }
  record.total_counts += brightest < UINT32_MAX / kPixelsAtOnce
                             ? narrow_sum
                             : std::accumulate(run.begin(), run.end(), std::uint64_t{0});
  record.brightest_counts = std::max<std::uint64_t>(record.brightest_counts, brightest);
  return brightest;
}

// Calls visit(run, its maximum) while each run is in the cache.
template <class Visit>
ImageRecord sum_runs(std::span<const std::uint32_t> counts, const Visit& visit) {
  ImageRecord record;
  XXH3_state_t hash{};
  XXH3_64bits_reset(&hash);
  for_each_run(counts, [&](std::span<const std::uint32_t> run) {
    XXH3_64bits_update(&hash, run.data(), run.size_bytes());
    visit(run, add_sum_and_maximum(run, record));
  });
  record.checksum = XXH3_64bits_digest(&hash);
  return record;
}

// A zlib stream of single bytes of the pixels.
class PlaneDeflater {
 public:
  explicit PlaneDeflater(std::vector<std::uint8_t>& chunk) : chunk_(chunk) {
    chunk.clear();
    isal_deflate_init(stream_.get());
    stream_->gzip_flag = IGZIP_ZLIB;
    stream_->level = 1;
    stream_->level_buf = work_space_.data();
    stream_->level_buf_size = work_space_.size();
  }

  // A byte that is 0 even in the run's maximum needs no look at the run.
  void add_bytes(std::span<const std::uint32_t> run, std::uint32_t maximum, unsigned shift) {
    if (waiting_ + run.size() > bytes_.size()) compress();
    if (maximum >> shift == 0) {
      std::fill_n(&bytes_[waiting_], run.size(), 0);
    } else {
      std::ranges::transform(run, &bytes_[waiting_],
                             [shift](std::uint32_t n) { return n >> shift; });
    }
    waiting_ += run.size();
  }

  void finish() {
    stream_->end_of_stream = 1;
    compress();
  }

 private:
  void compress() {
    stream_->next_in = bytes_.data();
    stream_->avail_in = std::exchange(waiting_, 0);
    do {
      stream_->next_out = packed_.data();
      stream_->avail_out = packed_.size();
      if (isal_deflate(stream_.get()) != COMP_OK) throw std::logic_error("deflate has failed");
      chunk_.insert(chunk_.end(), packed_.data(), stream_->next_out);
    } while (stream_->avail_out == 0 && stream_->internal_state.state != ZSTATE_END);
  }

  using Bytes = std::vector<std::uint8_t>;

  Bytes& chunk_;
  std::unique_ptr<isal_zstream> stream_ = std::make_unique<isal_zstream>();
  Bytes work_space_ = Bytes(ISAL_DEF_LVL1_DEFAULT);
  Bytes bytes_ = Bytes(32 * kPixelsAtOnce);  // the library is faster on long inputs
  std::size_t waiting_ = 0;
  Bytes packed_ = Bytes(1U << 17U);
};

}  // namespace

std::uint64_t checksum_of(std::span<const std::uint8_t> bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

ImageRecord record_of(std::span<const std::uint32_t> counts) {
  ImageRecord record = sum_runs(counts, [](auto, auto) {});
  record.chunk_checksum = checksum_of({});
  return record;
}

ImageRecord ImageEncoder::encode(std::span<const std::uint32_t> counts,
                                 std::vector<std::uint8_t>& chunk) const {
  const bool needs_padding = counts.size() != stack_.size();
  ImageRecord record = needs_padding ? record_of(counts) : sum_and_compress(counts, chunk);
  if (needs_padding || record.brightest_counts > INT32_MAX) {
    sum_and_compress(stack_.of<std::uint32_t>([&](std::size_t element, auto, auto) {
      return std::min<std::uint32_t>(counts[element], INT32_MAX);
    }),
                     chunk);
  }
  record.chunk_checksum = checksum_of(chunk);
  return record;
}

ImageRecord ImageEncoder::sum_and_compress(std::span<const std::uint32_t> image,
                                           std::vector<std::uint8_t>& chunk) const {
  if (compression_ == Compression::bitshuffle_lz4) {
    start_bitshuffled_chunk(image.size(), chunk);
    return sum_runs(image, [&](auto run, auto) { append_bitshuffled(run, chunk); });
  }
  // HDF5's shuffle puts the lowest bytes of all pixels first, then the next lowest, and so on.
  PlaneDeflater deflater(chunk);
  std::vector<std::uint32_t> maxima;
  const ImageRecord record = sum_runs(image, [&](auto run, std::uint32_t maximum) {
    deflater.add_bytes(run, maxima.emplace_back(maximum), 0);
  });
  for (const unsigned shift : {8U, 16U, 24U}) {
    auto maximum = maxima.begin();
    for_each_run(image, [&](auto run) { deflater.add_bytes(run, *maximum++, shift); });
  }
  deflater.finish();
  return record;
}

}  // namespace braggbench
