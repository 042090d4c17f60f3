// nanoBragg.c's images: `simulate` reproduces them, and `check` judges them.
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/conformance/golden_image.hpp"

namespace braggbench::test {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kCaseCount = 36;
constexpr Tolerance kTolerance{1e-6, 1e-9};

// With input files named so that they are found from any folder.
Words flags_of(const fs::path& golden_case) {
  Words flags = split_on_blanks(read_file(golden_case / "args").content);
  for (std::string& word : flags) {
    if (word.starts_with("../")) word = golden_case / word;
  }
  return flags;
}

class NanoBraggImages : public OnPortWithGoldenData {
 protected:
  static void expect_all_cases(const std::string& program_name,
                               const std::string& preferred_image) {
    const std::vector<fs::path> cases = golden_cases("simulation");
    ASSERT_EQ(cases.size(), kCaseCount);
    for (const fs::path& golden_case : cases) {
      SCOPED_TRACE(golden_case.filename().string());
      Workspace workspace;
      workspace.link(program_name, braggbench_path());
      workspace.program = workspace.path(program_name);
      const Outcome outcome =
          workspace.run(fmt::format("{} --port {} -nonoise -nopgm",
                                    program_name == "nanoBragg" ? "" : "simulate", GetParam()),
                        flags_of(golden_case));
      EXPECT_EQ(outcome.status, 0) << outcome;
      if (outcome.status != 0) continue;
      const fs::path expected =
          first_that_exists(golden_case / preferred_image, golden_case / "expected.bin");
      EXPECT_TRUE(agrees(read_array<float>(workspace.path("floatimage.bin")),
                         read_array<float>(expected), kTolerance));
    }
  }
};

TEST_P(NanoBraggImages, MatchUnderTheNameNanoBragg) {
  expect_all_cases("nanoBragg", "corrected.bin");
}

TEST_P(NanoBraggImages, MatchInThePhysicalModelByDefault) {
  expect_all_cases("braggbench", "physical.bin");
}

INSTANTIATE_TEST_SUITE_P(Ports, NanoBraggImages, fp64_ports(), port_label);

class CheckOfNanoBragg : public testing::Test {
 protected:
  void SetUp() override {
    if (conformance_folder().empty()) GTEST_SKIP() << kNoConformanceData;
  }

  static Outcome check(const fs::path& golden_case, const std::vector<float>& image,
                       const std::string& options = "") {
    const Workspace workspace;
    workspace.write("image.bin", bytes_of(image));
    return workspace.run("check image.bin " + options + " --", flags_of(golden_case));
  }
};

TEST_F(CheckOfNanoBragg, PassesItsImagesExceptThoseWithOrderDependentFaults) {
  const std::set<std::string> faulty{"11", "18", "31", "32"};
  const std::vector<fs::path> cases = golden_cases("simulation");
  ASSERT_EQ(cases.size(), kCaseCount);
  for (const fs::path& golden_case : cases) {
    const std::string name = golden_case.filename();
    const bool is_faulty = faulty.contains(name.substr(0, 2));
    const Outcome outcome = check(golden_case, read_array<float>(golden_case / "expected.bin"));
    EXPECT_EQ(outcome.status, is_faulty ? 1 : 0) << name << ": " << outcome;
    if (!is_faulty) continue;
    EXPECT_THAT(outcome.err, testing::HasSubstr("warning")) << name;
    EXPECT_EQ(check(golden_case, read_array<float>(golden_case / "corrected.bin")).status, 0);
  }
}

// Of the pixels above `floor` times the peak.
std::vector<float> with_weakest_off_by_one_percent(std::vector<float> image, float floor) {
  const auto peak = std::max_element(image.begin(), image.end());
  float* weakest = &*peak;
  for (float& pixel : image) {
    if (pixel > floor * *peak && pixel < *weakest) weakest = &pixel;
  }
  *weakest *= 1.01F;
  return image;
}

TEST_F(CheckOfNanoBragg, FailsEachImageWithOneWeakPixelOffByOnePercent) {
  const std::vector<fs::path> cases = golden_cases("simulation");
  ASSERT_EQ(cases.size(), kCaseCount);
  for (const fs::path& golden_case : cases) {
    const std::vector<float> image = read_array<float>(
        first_that_exists(golden_case / "corrected.bin", golden_case / "expected.bin"));
    for (const Outcome& outcome :
         {check(golden_case, with_weakest_off_by_one_percent(image, 1e-30F)),
          check(golden_case, with_weakest_off_by_one_percent(image, 1e-30F), "--precision fp64")}) {
      EXPECT_EQ(outcome.status, 1) << golden_case.filename() << ": " << outcome;
      EXPECT_THAT(outcome.out, testing::HasSubstr(" 1 of 3072 elements checked are out of bounds"));
    }
  }
}

TEST_F(CheckOfNanoBragg, TellsTheModelsApart) {
  const fs::path golden_case = conformance_folder() / "simulation/30_thickness";
  const std::vector<float> physical = read_array<float>(golden_case / "physical.bin");
  EXPECT_THAT(check(golden_case, physical).out,
              testing::HasSubstr("pass (mixed class, physical model)"));
  EXPECT_EQ(check(golden_case, physical, "--model nanobragg").status, 1);
  EXPECT_EQ(check(golden_case, physical, "--model physical").status, 0);
}

}  // namespace
}  // namespace braggbench::test
