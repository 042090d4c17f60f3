#include "formats/images/cbflib.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>
#include <memory>
#include <new>

#include <cbf.h>
#include <cbf_codes.h>
#include <cbf_compress.h>
#include <md5.h>

#include "support/limits.hpp"

namespace braggbench::cbf {
namespace {

unsigned compression_code(const Array& array) {
  if (array.compression == Compression::none) return CBF_NONE;
  return (array.compression == Compression::packed ? CBF_PACKED : CBF_PACKED_V2) |
         (array.is_flat ? CBF_FLAT_IMAGE : 0) |
         (array.has_uncorrelated_sections ? CBF_UNCORRELATED_SECTIONS : 0);
}

template <class Element>
void decompress_into(const Array& array, std::span<Element> pixels) {
  std::FILE* stream = fmemopen(const_cast<char*>(array.data.data()), array.data.size(), "rb");
  cbf_file* file = nullptr;
  if (stream == nullptr || cbf_make_file(&file, stream) != 0) throw std::bad_alloc();
  const std::unique_ptr<cbf_file*, decltype(&cbf_free_file)> close_both(&file, cbf_free_file);

  const unsigned code = compression_code(array);
  const int sign = array.is_unsigned ? 0 : 1;
  std::size_t decoded = 0;
  // The first call steps over the sizes that packed data start with.
  if (cbf_decompress_parameters(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, code,
                                file) != 0 ||
      cbf_decompress(pixels.data(), sizeof pixels[0], sign, pixels.size(), &decoded,
                     array.data.size(), code, array.element_bits, sign, file, array.is_real ? 1 : 0,
                     "little_endian", pixels.size(), array.extent[2], array.extent[1],
                     array.extent[0], 0) != 0 ||
      decoded != pixels.size()) {
    reject("it is corrupt: CBFlib cannot decode its data");
  }
}

}  // namespace

void decode_with_cbflib(const Array& array, std::span<std::int32_t> pixels) {
  if (array.element_bits < 64) return decompress_into(array, pixels);
  std::vector<double> reals(pixels.size());
  decompress_into(array, std::span(reals));
  std::transform(reals.begin(), reals.end(), pixels.begin(),
                 [](double real) { return std::bit_cast<std::int32_t>(static_cast<float>(real)); });
}

std::string digest_of(std::string_view data) {
  limits::require(static_cast<double>(data.size()), limits::kUncompressedBytes, "bytes of data");
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<unsigned char*>(const_cast<char*>(data.data())),
            static_cast<unsigned>(data.size()));
  std::array<unsigned char, 16> digest{};
  MD5Final(digest.data(), &context);
  std::array<char, 25> base64{};
  cbf_md5digest_to64(base64.data(), digest.data());
  return base64.data();
}

}  // namespace braggbench::cbf
