// Frames and their headers, chunks of HDF5, reflection tables, pickles, and nanoBragg's dump.
#include "experiment/headers/frame_header.hpp"
#include "experiment/structure/hkl.hpp"
#include "formats/hdf5/lz4_chunks.hpp"
#include "formats/images/frame_source.hpp"
#include "formats/images/smv.hpp"
#include "formats/refl_table.hpp"
#include "support/input_error.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/fuzz/pickles.hpp"

namespace braggbench::test {
namespace {

using namespace std::string_literals;

// Of 3 x 2 pixels.
std::string cbf_sample(const std::string& tables, const char* compression, const char* type,
                       const std::string& data) {
  return fmt::format(
      "###CBF: VERSION 1.5\ndata_own\n# Count_cutoff 1000\n{}_array_data.array_id A\n"
      "_array_data.data\n;\n--CIF-BINARY-FORMAT-SECTION--\nconversions=\"x-CBF_{}\"\n"
      "X-Binary-Size: {}\nX-Binary-Element-Type: \"{}\"\n"
      "X-Binary-Size-Fastest-Dimension: 3\nX-Binary-Size-Second-Dimension: 2\n\n"
      "\x0c\x1a\x04\xd5{}\n--CIF-BINARY-FORMAT-SECTION----\n;\n",
      tables, compression, data.size(), type, data);
}

std::vector<std::string> cbf_samples() {
  std::string sections = "loop_\n";
  for (const char* column : {"id", "array_id", "index", "start", "end"})
    sections += fmt::format("_array_structure_list_section.{}\n", column);
  sections += "S A 1 1 3\nS A 2 1 1\n'T' A 1 1 3\n'T' A 2 2 2\n";
  const std::string offsets = "\x7f\x81\x80\x80\xff\x80\x00\x80\x80\x00\x01\x00\x01\x02"s;
  return {cbf_sample("", "BYTE_OFFSET", "signed 32-bit integer", offsets),
          cbf_sample(sections, "BYTE_OFFSET", "unsigned 16-bit integer", offsets),
          cbf_sample("", "NONE", "signed 8-bit integer", "abcdef"),
          cbf_sample("", "NONE", "signed 64-bit real IEEE", std::string(48, '?'))};
}

std::string cbf_values(const std::filesystem::path& path) {
  const FrameSource source = open_cbf(read_file(path).content);
  std::vector<std::int32_t> pixels(source.shape.pixel_count());
  source.read(0, pixels);
  return hash_of(bytes_of(pixels));
}

std::string smv_values(const std::filesystem::path& path) {
  return hash_of(bytes_of(read_smv(read_file(path)).pixels));
}

std::vector<std::string> header_samples() {
  const std::string mini =
      "_array_data.header_contents\n;\n# Detector: PILATUS 100K\n# Pixel_size 172e-6 m x 172e-6 m\n"
      "# Silicon sensor, thickness 0.000450 m\n# Count_cutoff 1000\n# Wavelength 0.97 A\n"
      "# Detector_distance 0.351 m\n# Beam_xy (20.0, 10.0) pixels\n# Start_angle 30 deg.\n"
      "# Angle_increment 0.1 deg.\n;\n";
  const SmvHeader smv{{"PIXEL_SIZE", "0.1"},  {"DISTANCE", "100"},    {"WAVELENGTH", "1"},
                      {"BEAM_CENTER_X", "2"}, {"BEAM_CENTER_Y", "3"}, {"OSC_RANGE", "0.5"},
                      {"OSC_START", "10"}};
  return {cbf_sample(mini, "NONE", "signed 8-bit integer", "abcdef"),
          encode_smv({3, 2, smv, {1, 2, 3, 4, 5, 6}})};
}

std::string header_values(const std::filesystem::path& path) {
  const expt::FrameHeader header = expt::read_frame_header(path, FrameFile(path));
  return header.detector_at(0).dump() + header.beam_at(0).dump() + header.goniometer.dump();
}

std::string refl_sample() {
  ReflTable table;
  table.row_count = 2;
  table.identifiers[0] = "first";
  table.set("id", 1, std::int32_t{0});
  table.set("panel", 1, std::uint64_t{3});
  table.set("xyzobs.px.value", 1, refl::Triple{1, 2, 3});
  return encode_refl(table);
}

std::string refl_values(const std::filesystem::path& path) {
  return encode_refl(read_refl(read_file(path)));
}

// Two bytes stand for what HDF5 would say: the size of an element, or 4 for no shuffle; their
// count.
std::string lz4_values(const std::filesystem::path& path) {
  const std::string content = read_file(path).content;
  if (content.size() < 2) reject("it has no sizes");
  const unsigned kind = static_cast<unsigned char>(content[0]) % 5;
  const std::size_t element_bytes = 1U << (kind % 4);
  std::vector<std::byte> elements(element_bytes * static_cast<unsigned char>(content[1]));
  decode_lz4_chunk(kind == 4 ? Lz4Filter::plain : Lz4Filter::bitshuffle,
                   std::as_bytes(std::span(content)).subspan(2), element_bytes, elements);
  return hash_of(bytes_of(elements));
}

// Nine elements: a block of eight, as LZ4's literals, and one more.
std::vector<std::string> lz4_samples() {
  const std::string sizes = "\x09\0\0\0\0\0\0\0\x09\0\0\0\x08"s;
  const std::string block = "\0\0\0\x09\x80stuvwxyz"s;
  return {"\0"s + sizes + block + "z", "\x04" + sizes + block + "\0\0\0\x01z"s};
}

std::vector<std::string> pickle_samples() {
  std::vector<std::string> samples = pickles_of_each_protocol();
  samples.push_back(pickle_of(
      {{FlexArray::Type::boolean, 2, 1, {1, 0}}, {FlexArray::Type::real, 1, 3, {0, -0.1, 300}}}));
  return samples;
}

std::string pickle_values(const std::filesystem::path& path) {
  std::string values;
  for (const FlexArray& array : read_flex_pickle(read_file(path)))
    values += hash_of(bytes_of(array.values));
  return values;
}

std::string dump_values(const std::filesystem::path& path) {
  return encode_hkl(read_dump(read_file(path)));
}

}  // namespace

std::vector<Parser> binary_parsers() {
  constexpr auto kBinary = Parser::Format::binary;
  return {{"cbf", kBinary, cbf_samples(), cbf_values},
          {"smv", kBinary, {encode_smv({3, 2, {{"PHI", "5"}}, {1, 2, 3, 4, 5, 6}})}, smv_values},
          {"header", kBinary, header_samples(), header_values},
          {"refl", kBinary, {refl_sample()}, refl_values},
          {"lz4", kBinary, lz4_samples(), lz4_values},
          {"pickle", kBinary, pickle_samples(), pickle_values},
          {"dump", kBinary, {encode_dump(filled_box({-1, 0, 1}, {0, 0, 2}, 5, ""))}, dump_values}};
}

}  // namespace braggbench::test
