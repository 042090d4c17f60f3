// HDF5 and NeXus frames: compressed, linked, virtual, masked and damaged.
#include <bit>
#include <csignal>
#include <numeric>

#include "app/signals.hpp"
#include "experiment/nanobragg/nexus.hpp"
#include "formats/hdf5/hdf5_crash.hpp"
#include "model/frames.h"
#include "support/address_sanitizer.hpp"
#include "support/parallel.hpp"
#include "support/seeded.hpp"
#include "tests/formats/frame_files.hpp"
#include "tests/formats/hdf5_writer.hpp"

namespace braggbench::test {
namespace {

using testing::ElementsAre;

constexpr std::int32_t kMasked = BB_MASKED_PIXEL;
constexpr const char* kData = "/entry/data/data";

// Of both signs, and with all of up to 31 bits in use.
template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed = 1) {
  std::vector<T> values;
  values.reserve(count);
  for (std::size_t n = 0; n < count; ++n) {
    values.push_back(static_cast<T>(static_cast<std::int64_t>(0x1p32 * seeded_uniform(seed, n, 0)) -
                                    (std::int64_t{1} << 31)));
  }
  return values;
}

class Hdf5Frames : public testing::Test {
 protected:
  Hdf5Writer create(const std::string& name = "own.h5") { return Hdf5Writer(space.path(name)); }
  FrameFile open() { return FrameFile(space.path("own.h5")); }

  void expect_refused(const std::string& cause, std::uint32_t frame = 0) {
    EXPECT_THAT(refusal_of_frame(space.path("own.h5"), frame), names("own.h5", cause));
  }

  // Frames of 1 x 2 pixels: first, first + 1; first + 2, first + 3; and so on.
  void write_data_file(const std::string& name, hsize_t frames, std::uint16_t first) {
    std::vector<std::string> chunks;
    for (hsize_t n = 0; n < frames; ++n) {
      std::vector<std::uint16_t> pair(2);
      std::iota(pair.begin(), pair.end(), first + 2 * n);
      chunks.push_back(bitshuffled(pair));
    }
    create(name).add_chunks(kData, H5T_STD_U16LE, {frames, 1, 2}, {1, 1, 2}, chunks);
  }

  // Two whole blocks, a shorter one, and five elements left over.
  template <class T>
  void expect_unshuffled(hid_t type) {
    const std::vector<T> values = random_values<T>(23 * 27);
    create().add_chunks(kData, type, {1, 23, 27}, {1, 23, 27}, {bitshuffled(values)});
    EXPECT_EQ(open().shape(), (FrameShape{1, 23, 27}));
    EXPECT_EQ(stored_pixels(open()), Pixels(values.begin(), values.end())) << sizeof(T);
  }

  Workspace space;
};

TEST_F(Hdf5Frames, BitshuffleIsUndoneForEveryWidth) {
  expect_unshuffled<std::uint8_t>(H5T_STD_U8LE);
  expect_unshuffled<std::uint16_t>(H5T_STD_U16LE);
  expect_unshuffled<std::int16_t>(H5T_STD_I16LE);
  expect_unshuffled<std::uint32_t>(H5T_STD_U32LE);
  expect_unshuffled<std::int32_t>(H5T_STD_I32LE);
  expect_unshuffled<std::int64_t>(H5T_STD_I64LE);
}

TEST_F(Hdf5Frames, PlainLz4MayStoreABlockAsItIs) {
  const std::string chunk = big_endian(34, 8) + big_endian(32, 4) +
                            lz4_block(std::string(32, '\1')) + big_endian(2, 4) + "\1\2";
  create().add_chunks(kData, H5T_STD_U16BE, {1, 17}, {1, 17}, {chunk}, 32004);
  Pixels expected(16, 0x0101);
  expected.push_back(0x0102);
  EXPECT_EQ(stored_pixels(open()), expected);
}

TEST_F(Hdf5Frames, ChunksMaySpanFramesAndPassTheEdge) {
  create().add_chunks(kData, H5T_STD_I32LE, {2, 2, 1, 3}, {2, 1, 1, 2},
                      {bitshuffled<int>({1, 2, 7, 8}), bitshuffled<int>({3, 0, 9, 0}),
                       bitshuffled<int>({4, 5, 10, 11}), bitshuffled<int>({6, 0, 12, 0})});
  EXPECT_EQ(open().shape(), (FrameShape{2, 1, 3}));
  EXPECT_THAT(stored_pixels(open(), 0), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(stored_pixels(open(), 1), ElementsAre(7, 8, 9, 10, 11, 12));
}

TEST_F(Hdf5Frames, AllBitsSetMeansMaskedAndTheRestIsClipped) {
  create().add(kData, H5T_STD_U32LE, {1, 3}, {4294967295, 4294967294, 65535});
  EXPECT_THAT(stored_pixels(open()), ElementsAre(-1, -2, 65535));
  EXPECT_THAT(masked_pixels(open()), ElementsAre(kMasked, INT32_MAX, 65535));
  create().add(kData, H5T_STD_U16BE, {1, 2}, {65535, 65534});
  EXPECT_THAT(masked_pixels(open()), ElementsAre(kMasked, 65534));
  create().add(kData, H5T_STD_I16LE, {1, 2}, {-1, 32767});
  EXPECT_THAT(masked_pixels(open()), ElementsAre(-1, 32767));
}

TEST_F(Hdf5Frames, AMasterFileLinksToItsDataAndMasksThem) {
  write_data_file("first.h5", 2, 10);
  write_data_file("second.h5", 2, 20);
  write_data_file("third.h5", 1, 30);
  {
    Hdf5Writer master = create();
    master.link("/entry/data/data_000001", "first.h5");
    master.link("/entry/data/data_000002", "second.h5");
    master.link("/entry/data/data_000003", "third.h5");
    master.add_chunks("/entry/instrument/detector/detectorSpecific/pixel_mask", H5T_STD_U32LE,
                      {1, 2}, {1, 2}, {bitshuffled<std::uint32_t>({0, 16})});
    master.add("/entry/instrument/detector/saturation_value", H5T_STD_I64LE, {}, {5000});
  }
  EXPECT_EQ(open().frame_count(), 5);
  EXPECT_EQ(open().most_trusted(), 5000);
  EXPECT_THAT(stored_pixels(open(), 3), ElementsAre(22, 23));
  EXPECT_THAT(masked_pixels(open(), 4), ElementsAre(30, kMasked));

  std::filesystem::remove(space.path("second.h5"));
  expect_refused("links to second.h5, which is missing", 2);
  EXPECT_THAT(stored_pixels(open(), 4), ElementsAre(30, 31));
  create("second.h5").add(kData, H5T_STD_U16LE, {2, 2, 1}, {1, 2, 3, 4});
  expect_refused("second.h5 does not fit", 2);
}

TEST_F(Hdf5Frames, AVirtualDatasetMayInterleaveFilesBehindLinks) {
  write_data_file("even.h5", 3, 10);
  write_data_file("odd.h5", 2, 65532);
  {
    Hdf5Writer master = create();
    master.link("/entry/data/data_000001", "even.h5");
    master.add_virtual(kData, H5T_STD_I64LE, {5, 1, 2},
                       {{{{0, 0, 0}, {2, 1, 2}, {2, 1, 1}},
                         ".",
                         {3, 1, 2},
                         {{1, 0, 0}, {2, 1, 2}},
                         "/entry/data/data_000001"},
                        {{{1, 0, 0}, {2, 1, 2}, {2, 1, 1}}, "/moved/away/odd.h5", {2, 1, 2}}});
  }
  EXPECT_THAT(masked_pixels(open(), 0), ElementsAre(12, 13));
  EXPECT_THAT(masked_pixels(open(), 1), ElementsAre(65532, 65533));
  EXPECT_THAT(masked_pixels(open(), 2), ElementsAre(14, 15));
  EXPECT_THAT(masked_pixels(open(), 3), ElementsAre(65534, kMasked));
  expect_refused("frame 5 of its virtual dataset has no source", 4);
  std::filesystem::remove(space.path("odd.h5"));
  expect_refused("odd.h5", 1);
}

TEST_F(Hdf5Frames, AVirtualDatasetMayTileModulesWithGaps) {
  write_data_file("left.h5", 2, 10);
  write_data_file("right.h5", 2, 20);
  create().add_virtual(kData, H5T_STD_U16LE, {2, 1, 4},
                       {{{{0, 0, 0}, {2, 1, 2}}, "left.h5", {2, 1, 2}},
                        {{{0, 0, 3}, {2, 1, 1}}, "right.h5", {2, 1, 2}, {{0, 0, 1}, {2, 1, 1}}}});
  EXPECT_THAT(masked_pixels(open(), 1), ElementsAre(12, 13, kMasked, 23));

  create().add_virtual(kData, H5T_STD_U16LE, {2, 1, 4},
                       {{{{0, 0, 0}, {2, 1, 2}, {1, 1, 2}}, "left.h5", {2, 1, 2}}});
  expect_refused("not made of rectangles");
  create().add_virtual(kData, H5T_STD_U16LE, {2, 1, 2}, {{{}, ".", {2, 1, 2}}});
  expect_refused("a source must not be");
}

TEST_F(Hdf5Frames, DataFilesMayCountFromZero) {
  write_data_file("first.h5", 1, 10);
  write_data_file("second.h5", 1, 20);
  {
    Hdf5Writer master = create();
    master.link("/entry/data/data_000001", "second.h5");
    master.link("/entry/data/data_000000", "first.h5");
  }
  EXPECT_THAT(stored_pixels(open(), 0), ElementsAre(10, 11));
  EXPECT_THAT(stored_pixels(open(), 1), ElementsAre(20, 21));
}

TEST_F(Hdf5Frames, GroupsAreFoundByTheirClassAndFramesByTheSignal) {
  {
    Hdf5Writer file = create();
    file.add(kData, H5T_STD_I32LE, {1, 1, 2}, {7, 7});
    file.add("/scan/images/data", H5T_STD_I32LE, {1, 1, 2}, {8, 8});
    file.add("/scan/images/photons", H5T_STD_I32LE, {1, 1, 2}, {1, 2});
    file.add("/scan/line/detector/pixel_mask", H5T_STD_I32LE, {1, 2}, {1, 0});
    file.add("/scan/line/ELE_D0/pixel_mask", H5T_STD_I32LE, {1, 2}, {0, 1});
    file.group("/entry").set("NX_class", "NXentry");
    file.group("/scan").set("NX_class", "NXentry").add_fixed_text("definition", "NXmx");
    file.group("/scan/images").set("NX_class", "NXdata").set("signal", "photons");
    file.group("/scan/line").set("NX_class", "NXinstrument");
    file.group("/scan/line/ELE_D0").set("NX_class", "NXdetector");
  }
  EXPECT_THAT(masked_pixels(open()), ElementsAre(1, kMasked));
}

TEST_F(Hdf5Frames, TheTwoGreatestValuesOfTheBitDepthAreMasked) {
  const std::string detector = "/entry/instrument/detector/";
  const auto masked = [&](const char* definition, double readout_bits, bool is_eiger) {
    {
      Hdf5Writer file = create();
      file.add(kData, H5T_STD_U32LE, {1, 6}, {4093, 4094, 4095, 0x7ffffffe, 0x1p31, 0xfffffffe});
      file.group("/entry").add("definition", definition);
      file.add(detector + "bit_depth_readout", H5T_STD_I32LE, {}, {readout_bits});
      if (is_eiger) {
        file.add(detector + "bit_depth_image", H5T_STD_I32LE, {}, {32});
        file.add(detector + "detectorSpecific/eiger_fw_version", H5T_STD_I32LE, {}, {1});
      }
    }
    return masked_pixels(open());
  };
  const Pixels of_32_bits{4093, 4094, 4095, kMasked, INT32_MAX, kMasked};
  EXPECT_THAT(masked("NXmx", 12, false),
              ElementsAre(4093, kMasked, kMasked, 0x7ffffffe, INT32_MAX, INT32_MAX));
  EXPECT_EQ(masked("NXmx", 32, false), of_32_bits);
  EXPECT_EQ(masked("NXmx", 12, true), of_32_bits);
  EXPECT_THAT(masked("", 12, false), testing::Not(testing::Contains(kMasked)));
}

TEST_F(Hdf5Frames, ADetectorThatOnlyDialsCodeKnowsIsRefusedByName) {
  create().add("/tag-1/data", H5T_STD_I32LE, {1, 2}, {1, 2});
  expect_refused("SACLA");
  create().add("/entry_0000/instrument/jungfrau4m_rr4_smx/data", H5T_STD_I32LE, {1, 2}, {1, 2});
  expect_refused("JUNGFRAU 4M");
  {
    Hdf5Writer file = create();
    file.add(kData, H5T_STD_I32LE, {1, 2}, {1, 2});
    file.group("/entry").add_group("source").add("probe", "electron");
    file.group("/entry").add_group("instrument").add("name", "Diamond eBIC");
  }
  expect_refused("SINGLA");
}

TEST_F(Hdf5Frames, AMaskMayBeBooleanOrEmpty) {
  const auto write = [&](hid_t type, const Sizes& shape, const std::vector<std::string>& chunks) {
    Hdf5Writer file = create();
    file.add(kData, H5T_STD_I32LE, {1, 2}, {1, 2});
    file.add_chunks("/entry/instrument/detector/pixel_mask", type, shape, {1, 2}, chunks);
  };
  const hdf5::Handle boolean(H5Tenum_create(H5T_STD_I8LE));
  for (const std::int8_t value : {0, 1}) {
    H5Tenum_insert(boolean.id(), value == 0 ? "FALSE" : "TRUE", &value);
  }
  write(boolean.id(), {1, 2}, {bitshuffled<std::int8_t>({1, 0})});
  EXPECT_THAT(masked_pixels(open()), ElementsAre(kMasked, 2));
  write(H5T_STD_I32LE, {0, 2}, {});
  EXPECT_THAT(masked_pixels(open()), ElementsAre(1, 2));
}

TEST_F(Hdf5Frames, OurOwnCountsAndExpectedPhotonsComeBack) {
  const Exposure exposure = exposure_with("");
  Detector detector = exposure.detector;
  detector.mask.assign(24, 1);
  detector.mask[5] = 0;
  std::vector<std::uint32_t> counts(24);
  std::iota(counts.begin(), counts.end(), 0);
  space.write("own.h5", encode_nexus(exposure.facts, detector, counts));
  Pixels expected(counts.begin(), counts.end());
  expected[5] = kMasked;
  EXPECT_EQ(open().shape(), (FrameShape{1, 4, 6}));
  EXPECT_EQ(masked_pixels(open()), expected);

  space.write("own.h5", encode_nexus(exposure.facts, detector, std::vector<double>(24, 0.1)));
  expected.assign(24, std::bit_cast<std::int32_t>(0.1F));
  expected[5] = kMaskedReal;
  EXPECT_TRUE(open().holds_reals());
  EXPECT_EQ(masked_pixels(open()), expected);
}

TEST_F(Hdf5Frames, ElsewhereTheOnlyIntegerImageIsTaken) {
  const auto write = [&](const std::string& second) {
    Hdf5Writer file = create();
    file.add("/run/image", H5T_STD_I32LE, {1, 2}, {1, 2});
    file.add(second, H5T_STD_I32LE, {1, 2}, {0, 0});
  };
  write("/run/mask");
  EXPECT_THAT(stored_pixels(open()), ElementsAre(1, 2));
  write("/run/dark");
  expect_refused("/run/dark or /run/image");
  create().add("/run/time", H5T_STD_I32LE, {2}, {1, 2});
  expect_refused("no other images");
}

TEST_F(Hdf5Frames, AFrameOfAHugeFileNeedsNoOther) {
  const Pixels values = random_values<std::int32_t>(100 * 100);
  create().add_chunks(kData, H5T_STD_I32LE, {1000000000, 100, 100}, {1, 100, 100},
                      {bitshuffled(values), "rubbish"});
  EXPECT_EQ(stored_pixels(open()), values);
  expect_refused("frame 2 of /entry/data/data of own.h5 is corrupt", 1);
  expect_refused("never written", 2);
}

TEST_F(Hdf5Frames, ThreadsShareAFile) {
  write_data_file("own.h5", 200, 0);
  const FrameFile file = open();
  in_parallel(200, 1, [&](std::uint64_t frame, std::size_t /*worker*/) {
    EXPECT_THAT(stored_pixels(file, frame), ElementsAre(2 * frame, 2 * frame + 1));
  });
}

TEST_F(Hdf5Frames, ACorruptChunkIsRefused) {
  const std::string good = bitshuffled(Pixels(64, 3));
  const auto with = [&](std::size_t place, const std::string& bytes) {
    return std::string(good).replace(place, bytes.size(), bytes);
  };
  const std::vector<std::pair<std::string, std::string>> faults{
      {good.substr(0, good.size() - 1), "ends early"},
      {with(0, big_endian(1ULL << 40U, 8)), "claims 1099511627776 bytes"},
      {with(8, big_endian(0, 4)), "block size of 0"},
      {with(8, big_endian(36, 4)), "multiple of 8"},
      {with(12, big_endian(UINT32_MAX, 4)), "ends early"},
      {with(16, "\xff\xff\xff"), "does not decompress"}};
  for (const auto& [chunk, cause] : faults) {
    create().add_chunks(kData, H5T_STD_I32LE, {8, 8}, {8, 8}, {chunk});
    expect_refused(cause);
  }
}

TEST_F(Hdf5Frames, ADamagedOrUnfitFileIsRefused) {
  write_data_file("own.h5", 2, 0);
  const std::string whole = space.read("own.h5");
  for (const std::size_t size : {std::size_t{20}, whole.size() / 2, whole.size() - 1}) {
    space.write("own.h5", whole.substr(0, size));
    expect_refused("cut short");
  }
  create().add_chunks(kData, H5T_STD_I32LE, {1, 30000, 30000}, {1, 1, 8}, {});
  expect_refused("claims 1 x 30000 x 30000 pixels");
  create().add_chunks(kData, H5T_STD_I32LE, {10000000, 8, 8}, {10000000, 8, 8}, {});
  expect_refused("bytes can hold");
  create().add_chunks(kData, H5T_STD_I32LE, {8, 8}, {8, 8}, {"?"}, 300);
  expect_refused("needs a plug-in for HDF5 filter 300");
  create().add(kData, H5T_STD_I32LE, {2}, {1, 2});
  expect_refused("has 1 axes");
  {
    Hdf5Writer file = create();
    file.add(kData, H5T_STD_I32LE, {1, 2}, {1, 2});
    file.add("/entry/instrument/detector/pixel_mask", H5T_STD_I32LE, {2, 1}, {0, 0});
  }
  expect_refused("pixel_mask has not the shape of a frame");
}

// HDF5 1.10 decodes the description before it looks at its checksum, and overruns its stack.
TEST_F(Hdf5Frames, AWrongRankInAVirtualDatasetEndsAsBadInput) {
  if (BRAGGBENCH_ASAN) GTEST_SKIP() << "AddressSanitizer may stop the library before it crashes";
  write_data_file("left.h5", 2, 10);
  create().add_virtual(kData, H5T_STD_U16LE, {2, 1, 4},
                       {{{{0, 0, 0}, {2, 1, 2}}, "left.h5", {2, 1, 2}}});
  std::string damaged = space.read("own.h5");
  const std::vector<std::uint32_t> length_rank_and_blocks{32, 3, 1};
  damaged.at(damaged.find(bytes_of(length_rank_and_blocks), damaged.find("GCOL")) + 4) = 86;
  space.write("own.h5", damaged);
  const auto read_as_the_program_does = [&] {
    app::handle_signals();
    fmt::print(stderr, "{}\n", refusal_of_frame(space.path("own.h5")));
    _exit(2);
  };
  EXPECT_EXIT(read_as_the_program_does(), testing::ExitedWithCode(2), "own.h5.*damaged");
}

// A free block of no bytes keeps HDF5 1.10 at one place of the heap of strings.
TEST_F(Hdf5Frames, AnEndlessHeapOfStringsEndsAsBadInput) {
  {
    Hdf5Writer file = create();
    file.add(kData, H5T_STD_I32LE, {1, 2}, {1, 2});
    file.group("/entry").set("NX_class", "NXentry");
  }
  std::string damaged = space.read("own.h5");
  damaged.replace(damaged.find("GCOL") + 16, 16, 16, '\0');
  space.write("own.h5", damaged);
  const auto read_as_the_program_does = [&] {
    app::handle_signals();
    fmt::print(stderr, "{}\n", refusal_of_frame(space.path("own.h5")));
    _exit(2);
  };
  EXPECT_EXIT(read_as_the_program_does(), testing::ExitedWithCode(2), "own.h5.*damaged");
}

TEST(Hdf5Crash, IsBlamedOnAFileOnlyWhileThatIsRead) {
  const auto crash_within = [] {
    app::handle_signals();
    const hdf5::FileBeingRead outer("outer.h5");
    static_cast<void>(hdf5::FileBeingRead("inner.h5"));
    std::raise(SIGSEGV);
  };
  EXPECT_EXIT(crash_within(), testing::ExitedWithCode(2), "outer.h5 is damaged: HDF5 crashed");
  const auto crash_afterwards = [] {
    app::handle_signals();
    static_cast<void>(hdf5::FileBeingRead("read.h5"));
    std::raise(SIGABRT);
  };
  EXPECT_EXIT(crash_afterwards(), testing::KilledBySignal(SIGABRT), "");
}

}  // namespace
}  // namespace braggbench::test
