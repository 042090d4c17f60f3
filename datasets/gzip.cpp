#include "datasets/gzip.hpp"

#include <array>
#include <memory>
#include <new>

#define ZLIB_CONST
#include <zlib.h>

#include "datasets/limits.hpp"

namespace braggbench {

std::string uncompressed(const InputFile& file) {
  if (!file.content.starts_with("\x1f\x8b")) return file.content;
  const std::string name = file.path.string();
  limits::require(static_cast<double>(file.content.size()), limits::kUncompressedBytes,
                  "bytes of " + name);
  z_stream stream{};
  constexpr int kGzipHeader = 16;
  if (inflateInit2(&stream, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> end_stream(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(file.content.data());
  stream.avail_in = static_cast<uInt>(file.content.size());

  std::string content;
  std::array<char, 1 << 16> block{};
  for (int status = Z_OK; status != Z_STREAM_END || stream.avail_in > 0;) {
    if (status == Z_STREAM_END) inflateReset(&stream);  // several files, joined
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
      reject("{} is damaged or cut short: it does not gunzip", name);
    content.append(block.data(), block.size() - stream.avail_out);
    limits::require(static_cast<double>(content.size()), limits::kUncompressedBytes,
                    "bytes of " + name + " uncompressed");
  }
  return content;
}

}  // namespace braggbench
