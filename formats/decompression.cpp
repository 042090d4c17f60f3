#include "formats/decompression.hpp"

#include <algorithm>
#include <array>

#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>

#include "support/limits.hpp"

namespace braggbench {

std::string uncompressed(InputFile file) {
  namespace io = boost::iostreams;
  constexpr std::streamsize kBlockBytes = 1 << 16;
  io::filtering_istreambuf stream;
  if (file.content.starts_with("\x1f\x8b"))
    stream.push(io::gzip_decompressor(io::gzip::default_window_bits, kBlockBytes), kBlockBytes);
  if (file.content.starts_with("BZh"))
    stream.push(io::bzip2_decompressor(false, kBlockBytes), kBlockBytes);
  if (stream.empty()) return std::move(file.content);
  stream.push(io::array_source(file.content.data(), file.content.size()));

  const double most_bytes =
      std::clamp(limits::kCompressionRatio * static_cast<double>(file.content.size()),
                 limits::kBytesAtAnyRatio, limits::kUncompressedBytes);
  std::string content;
  std::array<char, kBlockBytes> block{};
  try {
    while (const std::streamsize count = stream.sgetn(block.data(), kBlockBytes)) {
      limits::require(static_cast<double>(content.size() + count), most_bytes,
                      "bytes of " + file.path.string() + " uncompressed");
      content.append(block.data(), count);
    }
  } catch (const std::ios_base::failure&) {
    reject("{} is damaged or cut short: it cannot be uncompressed", file.path.string());
  }
  return content;
}

}  // namespace braggbench
