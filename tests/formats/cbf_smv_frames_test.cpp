// CBF and SMV frames: whole, compressed, cut short and corrupt.
#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <cbf.h>
#include <zlib.h>

#include "formats/images/smv.hpp"
#include "tests/formats/frame_files.hpp"

namespace braggbench::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

std::string mini_cbf(int width, int height, const std::string& stream,
                     const std::string& type = "signed 32-bit") {
  return fmt::format(
      "###CBF: VERSION 1.5\r\ndata_own\r\n_array_data.header_contents\r\n;\r\n"
      "# Count_cutoff 1000 counts\r\n;\r\n_array_data.data\r\n;\r\n"
      "--CIF-BINARY-FORMAT-SECTION--\r\nContent-Type: application/octet-stream;\r\n"
      "     conversions=\"x-CBF_BYTE_OFFSET\"\r\nX-Binary-Size: {}\r\n"
      "X-Binary-Element-Type: \"{} integer\"\r\nX-Binary-Number-of-Elements: {}\r\n"
      "X-Binary-Size-Fastest-Dimension: {}\r\nX-Binary-Size-Second-Dimension: {}\r\n\r\n"
      "\x0c\x1a\x04\xd5{}\r\n--CIF-BINARY-FORMAT-SECTION----\r\n;\r\n",
      stream.size(), type, std::int64_t{width} * height, width, height, stream);
}

std::string gzipped(const Workspace& space, const std::string& content) {
  gzFile file = gzopen(space.path("made.gz").c_str(), "wb");
  gzwrite(file, content.data(), content.size());
  gzclose(file);
  return space.read("made.gz");
}

std::string bzipped(const std::string& content) {
  namespace io = boost::iostreams;
  std::string packed;
  io::filtering_ostream(io::bzip2_compressor() | io::back_inserter(packed)) << content;
  return packed;
}

// Each array has `height` rows.
std::string written_by_cbflib(const Workspace& space, std::vector<Pixels> arrays,
                              std::size_t height, unsigned compression) {
  cbf_handle cbf = nullptr;
  cbf_make_handle(&cbf);
  cbf_new_datablock(cbf, "own");
  cbf_new_category(cbf, "array_data");
  for (std::size_t n = 0; n < arrays.size(); ++n) {
    cbf_require_column(cbf, "array_id");
    cbf_new_row(cbf);
    cbf_set_value(cbf, fmt::format("A{}", n).c_str());
    cbf_require_column(cbf, "data");
    cbf_select_row(cbf, n);
    cbf_set_integerarray_wdims(cbf, compression, n + 1, arrays[n].data(), 4, 1, arrays[n].size(),
                               "little_endian", arrays[n].size() / height, height, 0, 0);
  }
  cbf_write_file(cbf, std::fopen(space.path("made.cbf").c_str(), "w+b"), 1, CBF,
                 MSG_DIGEST | MIME_HEADERS, 0);
  cbf_free_handle(cbf);
  return space.read("made.cbf");
}

// Differences of every width, between runs of small ones of every length.
Pixels rough_pixels(std::size_t count) {
  Pixels pixels;
  for (std::int32_t n = 0; pixels.size() < count; ++n) {
    for (std::int32_t small = 0; small < n % 20; ++small) pixels.push_back(small * 37 % 128 - 2);
    pixels.push_back((n % 2 == 0 ? 1 : -1) * (1 << n % 30));
  }
  pixels.resize(count);
  return pixels;
}

class FrameFiles : public testing::Test {
 protected:
  FrameFile open(const std::string& content) {
    space.write("frame.dat", content);
    return FrameFile(space.path("frame.dat"));
  }

  void expect_refused(const std::string& content, const std::string& cause) {
    EXPECT_THAT(refusal_of([&] { stored_pixels(open(content)); }), names("frame.dat", cause));
  }

  Workspace space;
};

TEST_F(FrameFiles, ACbfOfOnePixelIsRead) {
  const FrameFile file = open(mini_cbf(1, 1, "\xfe"));
  EXPECT_THAT(stored_pixels(file), ElementsAre(-2));
  EXPECT_EQ(file.most_trusted(), 999);
  EXPECT_THAT(refusal_of([&] { stored_pixels(file, 1); }), names("frame.dat", "has no frame 2"));
}

TEST_F(FrameFiles, ACbfMayHoldReals) {
  const auto expect_read = [&](auto reals, unsigned compression) {
    cbf_handle cbf = nullptr;
    cbf_make_handle(&cbf);
    cbf_new_datablock(cbf, "own");
    cbf_new_category(cbf, "array_data");
    cbf_new_column(cbf, "data");
    cbf_set_realarray_wdims(cbf, compression, 1, reals.data(), sizeof reals[0], reals.size(),
                            "little_endian", 2, 2, 0, 0);
    cbf_write_file(cbf, std::fopen(space.path("made.cbf").c_str(), "w+b"), 1, CBF,
                   MSG_DIGEST | MIME_HEADERS, 0);
    cbf_free_handle(cbf);
    const FrameFile file(space.path("made.cbf"));
    EXPECT_TRUE(file.holds_reals());
    EXPECT_EQ(bytes_of(masked_pixels(file)),
              bytes_of(std::vector<float>(reals.begin(), reals.end())));
  };
  for (const unsigned compression : {CBF_NONE, CBF_PACKED}) {
    expect_read(std::vector<float>{0.1F, -3, 0, 2e9F}, compression);
    expect_read(std::vector<double>{0.1, -3, 0, 2e9}, compression);
  }
}

TEST_F(FrameFiles, ByteOffsetsHaveFourWidthsAndRunAcrossRows) {
  const FrameFile file =
      open(mini_cbf(3, 2,
                    "\x7f\x81"
                    "\x80\x80\xff"
                    "\x80\x00\x80\x80\x00\x01\x00"
                    "\x80\x00\x80\x00\x00\x00\x80\x00\x00\xff\x7f\xff\xff\xff\xff"
                    "\x01"s));
  EXPECT_EQ(file.shape(), (FrameShape{1, 2, 3}));
  EXPECT_THAT(stored_pixels(file), ElementsAre(127, 0, -128, 65536, INT32_MIN, INT32_MIN + 1));
}

TEST_F(FrameFiles, UnsignedCbfValuesKeepTheirBitsUntilTheyAreClipped) {
  EXPECT_THAT(stored_pixels(open(mini_cbf(2, 1, "\xff\x02", "unsigned 16-bit"))),
              ElementsAre(65535, 1));
  const FrameFile wide = open(mini_cbf(2, 1, "\xff\x02", "unsigned 32-bit"));
  EXPECT_THAT(stored_pixels(wide), ElementsAre(-1, 1));
  EXPECT_THAT(masked_pixels(wide), ElementsAre(INT32_MAX, 1));
}

TEST_F(FrameFiles, WhatCbflibWritesComesBack) {
  const Pixels pixels = rough_pixels(41 * 23);
  for (const unsigned compression :
       {CBF_BYTE_OFFSET, CBF_PACKED, CBF_PACKED_V2, CBF_NONE, CBF_PACKED | CBF_FLAT_IMAGE}) {
    const FrameFile file = open(written_by_cbflib(space, {pixels}, 23, compression));
    EXPECT_EQ(file.shape(), (FrameShape{1, 23, 41})) << compression;
    EXPECT_EQ(stored_pixels(file), pixels) << compression;
  }
}

TEST_F(FrameFiles, ArraysOrTheirSectionsArePanels) {
  const std::string arrays = written_by_cbflib(space, {{1, 2, 3, 4}, {5, 6, 7, 8}}, 2, CBF_PACKED);
  EXPECT_EQ(open(arrays).shape(), (FrameShape{2, 2, 2}));
  EXPECT_THAT(stored_pixels(open(arrays)), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));

  std::string table = "\n_own.note 'a loop_ of _tags'\nloop_\n";
  for (const char* column : {"array_id", "id", "index", "start", "end"}) {
    table += fmt::format("_array_structure_list_section.{}\n", column);
  }
  const std::string cut =
      arrays + table +
      "A1 right 1 2 2 # a comment\n'A1' right 2 1 2\nA0 left 1 1 1\nA0 left 2 1 2\n";
  EXPECT_EQ(open(cut).shape(), (FrameShape{2, 2, 1}));
  EXPECT_THAT(stored_pixels(open(cut)), ElementsAre(6, 8, 1, 3));
  expect_refused(replaced(cut, "right 1 2 2", "right 1 3 3"), "right lies outside");
  expect_refused(replaced(cut, "right 1 2 2", "right 4 2 2"), "no valid index");
  expect_refused(replaced(cut, "left 1 1 1", "left 1 1 2"), "differ in size");
  expect_refused(replaced(cut, "A0 left", "A2 left"), "A2 is missing");
  expect_refused(replaced(cut, "A0 left 2 1 2", "A0 left"), "Wrong number of values");
  expect_refused(replaced(cut, "section.end", "section.emd"), "end lacks values");
}

TEST_F(FrameFiles, ACbfHeaderThatLiesIsRefused) {
  const std::string good = mini_cbf(2, 2, "\1\1\1\1");
  expect_refused(mini_cbf(2, 2, "\1\1\1\x80\1"), "end before the last pixel");
  expect_refused(mini_cbf(2, 2, "\1\1\1\1\1\1"), "2 bytes of its byte offsets follow");
  expect_refused(mini_cbf(30000, 30000, "\1"), "too few bytes for 900000000 pixels");
  expect_refused(replaced(mini_cbf(30000, 30000, "\1"), "BYTE_OFFSET", "PACKED"), "too few bytes");
  expect_refused(mini_cbf(500000, 500000, "\1"), "over the limit");
  expect_refused(mini_cbf(0, 2, ""), "no pixels");
  expect_refused(mini_cbf(-2, -2, "\1\1\1\1"), "needs a whole number");
  expect_refused(replaced(good, "Size: 4", "Size: 99999999999"), "cut short");
  expect_refused(replaced(good, "Elements: 4", "Elements: 5"), "Number-of-Elements is 5");
  expect_refused(replaced(good, "X-Binary-Size-Fastest", "X"), "Fastest-Dimension");
  expect_refused(replaced(good, "32-bit integer", "32-bit real IEEE"), "cannot hold its reals");
  expect_refused(replaced(good, "32-bit integer", "64-bit integer"), "only integers");
  expect_refused(replaced(good, "BYTE_OFFSET", "NOVEL"), "its compression is x-CBF_NOVEL");
}

TEST_F(FrameFiles, ACbfWithAChangedOrMissingByteIsRefused) {
  for (const unsigned compression : {CBF_BYTE_OFFSET, CBF_PACKED}) {
    std::string whole = written_by_cbflib(space, {rough_pixels(60)}, 6, compression);
    const std::size_t data = whole.find("\x0c\x1a\x04\xd5") + 4;
    for (std::size_t size = 10; size < data + 50; size += 7) {
      expect_refused(whole.substr(0, size), "cut short");
    }
    ++whole[data + 40];
    expect_refused(whole, "Content-MD5");
  }
}

TEST_F(FrameFiles, AnSmvValueMayHoldABrace) {
  const std::string smv = encode_smv({3, 1, {{"COMMENT", "{a} b}"}}, {1, 65535, 3}});
  const FrameFile file = open(replaced(smv, "DIM=2;", "A=x}y;"));
  EXPECT_EQ(file.shape(), (FrameShape{1, 1, 3}));
  EXPECT_THAT(masked_pixels(file), ElementsAre(1, 65535, 3));
}

TEST_F(FrameFiles, ADamagedSmvIsRefused) {
  const std::string smv = encode_smv({3, 1, {}, {1, 2, 3}});
  expect_refused(smv.substr(0, smv.size() - 1), "cut short");
  expect_refused(smv.substr(0, 40), "has no end");
  expect_refused(replaced(smv, "SIZE2=1", "SIZE2=1000000000"), "cut short");
  expect_refused(replaced(smv, "SIZE2=1", "SIZE2=x"), "SIZE2");
  expect_refused(replaced(smv, "TYPE=unsigned_short", "Data_type=long int"), "long int");
}

TEST_F(FrameFiles, CompressionIsRecognisedByContent) {
  const Pixels pixels = rough_pixels(300 * 300);
  const std::string cbf = written_by_cbflib(space, {pixels}, 300, CBF_BYTE_OFFSET);
  for (std::string packed : {gzipped(space, cbf), bzipped(cbf),
                             bzipped(cbf.substr(0, 65536)) + bzipped(cbf.substr(65536))}) {
    EXPECT_EQ(stored_pixels(open(packed)), pixels);
    expect_refused(packed.substr(0, packed.size() - 5), "damaged or cut short");
    packed[packed.size() / 3] ^= 0x55;
    expect_refused(packed, "damaged or cut short");
  }
  EXPECT_THAT(stored_pixels(open(bzipped(encode_smv({1, 1, {}, {7}})))), ElementsAre(7));
}

TEST_F(FrameFiles, OtherFilesAreRefused) {
  expect_refused("", "is empty");
  expect_refused("II*", "is not a CBF, SMV or HDF5 file");
  expect_refused(gzipped(space, "\x89HDF\r\n\x1a\n"), "gunzip");
  EXPECT_THAT(refusal_of_frame(space.path("absent.cbf")), names("absent.cbf", "No such file"));
  EXPECT_THAT(refusal_of_frame(space.path("")), testing::HasSubstr("Is a directory"));
}

}  // namespace
}  // namespace braggbench::test
