// Input past a limit of docs/files.md is refused before the memory for it is asked for.
#include <fmt/core.h>
#include <gmock/gmock.h>
#define ZLIB_CONST
#include <zlib.h>

#include "support/address_sanitizer.hpp"
#include "tests/app/drawn_experiment.hpp"

namespace braggbench::test {
namespace {

class Limits : public DrawnExperiment {
 protected:
  static constexpr const char* kSimulate = "simulate --port openmp -cell 20 20 20 90 90 90 ";

  // Whatever allocates first and checks later then complains of memory, and not of its limit.
  [[nodiscard]] Outcome run_in_little_memory(const std::string& line) const {
    return workspace.run_under(
        {"/bin/sh", "-c", R"(ulimit -m "$0" && exec "$@")", std::to_string(memory_KiB)}, line);
  }

  void expect_refusal(const std::string& line, const Words& phrases) const {
    const Words files_before = workspace.file_names();
    const Outcome outcome = run_in_little_memory(line);
    EXPECT_EQ(outcome.status, 2) << line << "\n" << outcome;
    for (const std::string& phrase : phrases) EXPECT_THAT(outcome.err, testing::HasSubstr(phrase));
    EXPECT_EQ(workspace.file_names(), files_before);
  }

  void expect_case_refused(const std::string& text, const Words& phrases) const {
    workspace.write("large.toml", text);
    expect_refusal("validate --port openmp:tuned --case large.toml", phrases);
  }

  void expect_frame_refused(const std::string& content, const Words& phrases) {
    draw_still(1);
    workspace.write("a.expt", list.dump());
    workspace.write("f_001.img", content);
    expect_refusal("integrate a.expt --port openmp --out r.tsv", phrases);
  }

  int memory_KiB = 500'000;
};

TEST_F(Limits, TwoHklRowsDoNotAskForAnExabyte) {
  const std::string command = std::string(kSimulate) + "-hkl far.hkl";
  workspace.write("far.hkl", "-1000000 -1000000 -1000000 5\n1000000 1000000 1000000 5\n");
  expect_refusal(command, {"far.hkl", "an index is over the limit of 200000"});
  workspace.write("far.hkl", "-1000 -1000 -1000 5\n1000 1000 1000 5\n");
  expect_refusal(command, {"far.hkl", "8.01201e+09 is over the limit of 268435456"});
}

TEST_F(Limits, ASmallCbfDoesNotAskForATerabyte) {
  const auto cbf_of_side = [](std::int64_t pixels) {
    return fmt::format(
        "###CBF: VERSION 1.5\ndata_own\n_array_data.data\n;\n--CIF-BINARY-FORMAT-SECTION--\n"
        "Content-Type: application/octet-stream;\n     conversions=\"x-CBF_BYTE_OFFSET\"\n"
        "X-Binary-Size: 600\nX-Binary-Element-Type: \"signed 32-bit integer\"\n"
        "X-Binary-Number-of-Elements: {0}\nX-Binary-Size-Fastest-Dimension: {1}\n"
        "X-Binary-Size-Second-Dimension: {1}\n\n\x0c\x1a\x04\xd5{2}\n"
        "--CIF-BINARY-FORMAT-SECTION----\n;\n",
        pixels * pixels, pixels, std::string(600, '\1'));
  };
  expect_frame_refused(cbf_of_side(500'000), {"f_001.img", "2.5e+11 is over the limit"});
  expect_frame_refused(cbf_of_side(30'000), {"f_001.img", "too few bytes for 900000000 pixels"});
}

std::string gzipped_zeros(std::size_t size_bytes) {
  const std::vector<Bytef> zeros(size_bytes);
  std::vector<Bytef> packed(size_bytes);
  z_stream stream{};
  constexpr int kGzipHeader = 16;
  deflateInit2(&stream, 9, Z_DEFLATED, MAX_WBITS + kGzipHeader, 8, Z_DEFAULT_STRATEGY);
  stream.next_in = zeros.data();
  stream.next_out = packed.data();
  stream.avail_in = stream.avail_out = static_cast<uInt>(size_bytes);
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return {packed.begin(), packed.end()};
}

TEST_F(Limits, DecompressionStopsEarly) {
  const std::string mebibyte = gzipped_zeros(1 << 20);
  std::string gibibyte;
  for (int copy = 0; copy < 1024; ++copy) gibibyte += mebibyte;
  memory_KiB = 800'000;
  expect_frame_refused(gibibyte, {"f_001.img uncompressed", "over the limit of 268435456"});
}

TEST_F(Limits, AtomsAreCountedWithTheirCopiesBeforeAnyIsMade) {
  const std::string start =
      "kernel = 'direct_sum'\ndmin_A = 9\n[atoms]\ncell = [30, 30, 30, 90, 90, 90]\n";
  expect_case_refused(start + "count = 300_000_000", {"count", "268435456"});
  expect_case_refused(start + "count = 100_000_000\nspace_group = 'P 21 21 21'",
                      {"atoms in the cell", "4e+08 is over the limit of 268435456"});
  expect_case_refused(start + "count = 100_000_000\ncopies = 3", {"3e+08 is over the limit"});
}

TEST_F(Limits, StepsAndPixelsAreRefusedByTheirFlags) {
  for (const auto& [flags, cause] :
       {std::pair{"-osc 1 -phisteps 1000000000", "-phistep"},
        {"-osc 1 -phisteps 3000 -mosaic 1 -mosaic_domains 3000", "-phisteps x -mosaic_domains"},
        {"-dispersion 1 -dispsteps 4000000 -divergence 1 -divsteps 10", "-dispsteps"},
        {"-oversample 3000", "-oversample"},
        {"-detpixels 400000", "-detpixels"}}) {
    expect_refusal(fmt::format("{}-default_F 1 {}", kSimulate, flags), {cause, "over the limit"});
  }
  expect_case_refused("kernel = 'spot_finding'\nframes = 1000\n[detector]\nsize = [4000, 4000]",
                      {"pixels in all frames", "1.6e+10 is over the limit"});
}

TEST_F(Limits, AnImageTooLargeForTheMemoryIsRefusedWithBothFigures) {
  const std::string flags = "-default_F 1 -oversample 1 -detpixels 30000";
  expect_refusal(kSimulate + flags,
                 {"not enough memory for 900000000 pixels", "at least 14.", "may have 0.512 GB"});
  expect_case_refused("flags = '-cell 20 20 20 90 90 90 " + flags + "'",
                      {"not enough memory for the outputs", "at least 28.", "may have 0.512 GB"});
}

TEST_F(Limits, SoIsAnyOtherLargeArray) {
  if (BRAGGBENCH_ASAN) GTEST_SKIP() << "AddressSanitizer has an operator new of its own";
  expect_case_refused("kernel = 'noise'\ncount = 1_000_000_000\nmean_range = [1, 2]",
                      {"not enough memory", "at least 8.", "may have 0.512 GB"});
}

TEST_F(Limits, WhatFitsIsNotRefused) {
  const Outcome outcome =
      run_in_little_memory(std::string(kSimulate) + "-default_F 1 -detpixels 8");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

}  // namespace
}  // namespace braggbench::test
