#include "formats/decompression.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <new>
#include <utility>

#include <bzlib.h>
#define ZLIB_CONST
#include <zlib.h>

#include "support/limits.hpp"

namespace braggbench {
namespace {

using Block = std::array<char, 1 << 16>;

void append(const InputFile& file, const Block& block, std::size_t unused, std::string& content) {
  const double most_bytes =
      std::clamp(limits::kCompressionRatio * static_cast<double>(file.content.size()),
                 limits::kBytesAtAnyRatio, limits::kUncompressedBytes);
  limits::require(static_cast<double>(content.size() + block.size() - unused), most_bytes,
                  "bytes of " + file.path.string() + " uncompressed");
  content.append(block.data(), block.size() - unused);
}

// Each of the two takes one stream off the front of `rest`.
void gunzip(const InputFile& file, std::string_view& rest, std::string& content) {
  z_stream stream{};
  constexpr int kGzipHeader = 16;
  if (inflateInit2(&stream, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> end_stream(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(rest.data());
  stream.avail_in = static_cast<uInt>(rest.size());
  Block block;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      reject("{} is damaged or cut short: it does not gunzip", file.path.string());
    }
    append(file, block, stream.avail_out, content);
  }
  rest.remove_prefix(rest.size() - stream.avail_in);
}

void bunzip(const InputFile& file, std::string_view& rest, std::string& content) {
  bz_stream stream{};
  if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
  const std::unique_ptr<bz_stream, decltype(&BZ2_bzDecompressEnd)> end_stream(&stream,
                                                                              BZ2_bzDecompressEnd);
  stream.next_in = const_cast<char*>(rest.data());  // it only reads
  stream.avail_in = static_cast<unsigned>(rest.size());
  Block block;
  for (int status = BZ_OK; status != BZ_STREAM_END;) {
    stream.next_out = block.data();
    stream.avail_out = block.size();
    status = BZ2_bzDecompress(&stream);
    const bool wants_more_input = stream.avail_out > 0;
    if (status != BZ_STREAM_END && (status != BZ_OK || wants_more_input)) {
      reject("{} is damaged or cut short: it does not bunzip2", file.path.string());
    }
    append(file, block, stream.avail_out, content);
  }
  rest.remove_prefix(rest.size() - stream.avail_in);
}

}  // namespace

std::string uncompressed(InputFile file) {
  const bool is_gzip = file.content.starts_with("\x1f\x8b");
  if (!is_gzip && !file.content.starts_with("BZh")) return std::move(file.content);
  limits::require(static_cast<double>(file.content.size()), limits::kUncompressedBytes,
                  "bytes of " + file.path.string());
  std::string content;
  // Several files may have been joined, as parallel compressors do.
  for (std::string_view rest = file.content; !rest.empty();) {
    (is_gzip ? gunzip : bunzip)(file, rest, content);
  }
  return content;
}

}  // namespace braggbench
