// The built-in cases, and the mistakes that people make in their own.
#include "datasets/case_recipe.hpp"
#include "tests/helpers/inputs.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

constexpr const char* kCrystal = "flags = '-cell 23 29 34 -default_F 1 -detpixels 4'\n";

class CaseFiles : public testing::Test {
 protected:
  Case case_of(const std::string& text) {
    space.write("own.toml", text);
    return read_case(space.path("own.toml"));
  }

  Workspace space;
};

// A hundred large frames take too long to generate.
Case with_one_frame_if_standard(const Case& source, const TemporaryFolder& folder) {
  std::string text = read_file(source.file.path()).content;
  const std::string_view line = "\nframes = 100\n";
  const std::size_t place = text.find(line);
  if (place == std::string::npos || !source.is_in("standard")) return source;
  write_file(folder.path() / "short.toml", text.replace(place, line.size(), "\n"));
  return read_case(folder.path() / "short.toml");
}

TEST(BuiltInCases, EachBuildsWithoutFilesOrIdleFlags) {
  const TemporaryFolder space;
  const std::vector<Case> cases = built_in_cases();
  ASSERT_FALSE(cases.empty());
  for (const Case& source : cases) {
    SCOPED_TRACE(source.name);
    EXPECT_FALSE(source.description.empty());
    EXPECT_FALSE(source.suites.empty());
    if (source.is_in("real")) {
      EXPECT_FALSE(source.data_origin.empty());
      continue;
    }
    const BuiltCase built = build_case(with_one_frame_if_standard(source, space));
    EXPECT_EQ(built.problem->kernel(), source.kernel);
    EXPECT_THAT(built.warnings, testing::Each(testing::Not(HasSubstr("has no effect"))));
  }
}

TEST(BuiltInCases, AMisspeltNameGetsASuggestion) {
  EXPECT_THAT(refusal_of([] { find_case("fringe"); }), HasSubstr("did you mean fringes?"));
}

TEST_F(CaseFiles, MistakesAreRefusedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"modle = 'cctbx'", "line 2: modle is not a known key; did you mean model?"},
      {"format_version = 2", "line 2: format_version is 2, and this release reads up to 1"},
      {"model = 'simtbx'", "line 2: model must be"},
      {"model = ", "line 2:"},
      {"spot_scale = nan", "line 2: spot_scale must be a finite number"},
      {"mosaic_matrices = [[2, 0, 0], [0, 1, 0], [0, 0, 1]]", "line 2: mosaic_matrices must be"},
      {"[structure_factors]\nsede = 1", "line 3: sede is not a known key"},
      {"[[sources]]\ndirection = [1, 0, 0]", "line 2: wavelength_A is missing"},
      {"[[background]]\nmaterial = 'water'", "thickness_mm or volume_mm3"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(refusal_of([&] { build_case(case_of(kCrystal + mistake.first)); }),
                testing::AllOf(HasSubstr("own.toml"), HasSubstr(mistake.second)));
  }
}

TEST_F(CaseFiles, AMisspeltKeyGetsASuggestionForEachKernel) {
  const std::vector<std::array<std::string, 3>> mistakes{
      {"count = 5\nkernal = 'noise'", "line 2: kernal", "kernel"},
      {"kernel = 'noise'\ncout = 5", "line 2: cout", "count"},
      {"kernel = 'background'\n[[backgrund]]", "line 2: backgrund", "background"},
      {"kernel = 'direct_sum'\nstructur = 'a.pdb'", "line 2: structur", "structure"},
      {"kernel = 'spot_finding'\nexp = 'a.expt'", "line 2: exp", "expt"},
      {"kernel = 'integration'\n[detector]\nsise = [9, 9]", "line 3: sise", "size"},
      {"kernel = 'reciprocal_map'\ngird = [4, 4, 4]", "line 2: gird", "grid"},
      {"kernel = 'fft'\n[detektor]", "line 2: detektor", "detector"},
      {"[pulses]\njiter_eV = 1", "line 2: jiter_eV", "jitter_eV"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(refusal_of([&] { build_case(case_of(mistake[0])); }),
                HasSubstr(mistake[1] + " is not a known key; did you mean " + mistake[2] + "?"));
  }
}

TEST_F(CaseFiles, EachSourceMayHaveATableBesideTheCase) {
  space.write("low.hkl", "0 0 0 5\n");
  space.write("high.hkl", "0 0 0 7\n");
  std::string text = kCrystal;
  for (const char* name : {"low.hkl", "high.hkl", "low.hkl"}) {
    text += fmt::format("[[sources]]\ndirection = [1, 0, 0]\nwavelength_A = 1\nhkl = '{}'\n", name);
  }
  InputContext context;
  const Simulation spots = build_exposure(read_recipe(case_of(text)), context).spots.value();
  ASSERT_EQ(spots.crystal.tables.size(), 2U);
  std::vector<double> seen;
  seen.reserve(spots.beam.sources.size());
  for (const bb_source& source : spots.beam.sources) {
    seen.push_back(spots.crystal.tables.at(source.table).amplitudes.front());
  }
  EXPECT_THAT(seen, testing::ElementsAre(5, 7, 5));
}

TEST_F(CaseFiles, TheHashFollowsTheWorkAndNotItsDescription) {
  const std::string flags = "flags = '-cell 23 -detpixels 4 -hkl own.hkl'\n";
  space.write("own.hkl", "0 0 0 5\n");
  const std::string hash = build_case(case_of(flags)).input_hash;
  EXPECT_EQ(build_case(case_of("description = 'other' # words\n" + flags)).input_hash, hash);
  EXPECT_NE(build_case(case_of("spot_scale = 2\n" + flags)).input_hash, hash);
  space.write("own.hkl", "0 0 0 6\n");
  EXPECT_NE(build_case(case_of(flags)).input_hash, hash);
}

TEST_F(CaseFiles, MissingDataSaysWhereItComesFrom) {
  const Case source =
      case_of("data_origin = 'the archive'\nflags = '-cell 9 -hkl data:absent.hkl'");
  EXPECT_THAT([&] { build_case(source); },
              testing::ThrowsMessage<MissingData>(HasSubstr("it comes from the archive")));
}

}  // namespace
}  // namespace braggbench::test
