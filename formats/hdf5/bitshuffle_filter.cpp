#include "formats/hdf5/bitshuffle_filter.hpp"

#include <array>
#include <memory>
#include <utility>

#include <hdf5.h>

#include "formats/hdf5/bitshuffle_encoder.hpp"
#include "formats/hdf5/lz4_chunks.hpp"

namespace braggbench::hdf5 {
namespace {

constexpr auto kBitshuffle = static_cast<H5Z_filter_t>(Lz4Filter::bitshuffle);

// The filter's version in two parts, an element's bytes, a block's elements, and LZ4.
constexpr std::array<unsigned, 5> kParameters{0, 4, 4, kBitshuffleBlockElements, 2};

// Returns the decoded size, or 0 for a failure.
std::size_t decode_in_place(unsigned flags, std::size_t parameter_count, const unsigned* parameters,
                            std::size_t size_bytes, std::size_t* capacity_bytes, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0 || parameter_count != kParameters.size() ||
      parameters[2] != kParameters[2] || size_bytes < 8) {
    return 0;
  }
  const std::span chunk(static_cast<const std::byte*>(*buffer), size_bytes);
  std::uint64_t decoded_bytes = 0;
  for (const std::byte digit : chunk.first(8))
    decoded_bytes = decoded_bytes << 8U | std::to_integer<std::uint64_t>(digit);
  if (decoded_bytes > UINT32_MAX) return 0;  // no chunk is that large
  std::unique_ptr<void, decltype(&H5free_memory)> decoded(H5allocate_memory(decoded_bytes, false),
                                                          H5free_memory);
  if (!decoded) return 0;
  try {
    decode_lz4_chunk(Lz4Filter::bitshuffle, chunk, parameters[2],
                     {static_cast<std::byte*>(decoded.get()), decoded_bytes});
  } catch (const std::exception&) {
    return 0;
  }
  H5free_memory(std::exchange(*buffer, decoded.release()));
  return *capacity_bytes = decoded_bytes;
}

}  // namespace

void register_bitshuffle() {
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, kBitshuffle, 1,       1,
                            "bitshuffle",     nullptr,     nullptr, decode_in_place};
  checked(H5Zregister(&filter));
}

// A plug-in would put its own values in front of the parameters.
void set_bitshuffle(const Handle& options) {
  register_bitshuffle();
  checked(H5Pset_filter(options.id(), kBitshuffle, H5Z_FLAG_MANDATORY, kParameters.size(),
                        kParameters.data()));
}

}  // namespace braggbench::hdf5
