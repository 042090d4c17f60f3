// Generated frames: what they hold, what their cases refuse, and what the quick suite reaches.
#include "datasets/generated_frames.hpp"

#include <cmath>
#include <set>

#include "support/input_context.hpp"
#include "tests/helpers/inputs.hpp"
#include "tests/helpers/reflections.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class GeneratedFrames : public testing::Test {
 protected:
  Case case_of(const std::string& text) {
    space.write("own.toml", "kernel = 'integration'\n" + text);
    return read_case(space.path("own.toml"));
  }

  Workspace space;
};

std::vector<std::int32_t> pixels_of(const FrameRecipe& recipe) {
  const FrameLayout layout = generate_layout(recipe);
  return generate_pixels(recipe, layout, generate_spots(recipe, layout));
}

TEST_F(GeneratedFrames, ASpotHoldsItsPhotonsRoundItsCentre) {
  FrameRecipe recipe;
  recipe.detector.sizes = {{40, 70}};
  recipe.background_photons = 0;
  constexpr double kPhotons = 1e8;
  // It straddles two bands of rows.
  const GeneratedSpot spot{{}, {17.3, 1.5}, {31.8, 2}, {0.5, 0.01}, kPhotons};
  const std::vector<std::int32_t> pixels = generate_pixels(recipe, generate_layout(recipe), {spot});
  double sum = 0;
  double x = 0;
  double y = 0;
  for (std::size_t element = 0; element < pixels.size(); ++element) {
    const std::size_t row = element / 40;
    sum += pixels[element];
    x += pixels[element] * (element % 40 + 0.5);
    y += pixels[element] * (row + 0.5);
  }
  EXPECT_NEAR(sum, kPhotons, 5 * std::sqrt(kPhotons));
  EXPECT_NEAR(x / sum, 17.3, 5 * 1.5 / std::sqrt(kPhotons));
  EXPECT_NEAR(y / sum, 31.8, 5 * 2 / std::sqrt(kPhotons));
}

TEST_F(GeneratedFrames, GapsLieBetweenTheModules) {
  FrameRecipe recipe;
  recipe.detector.sizes = {{7, 3}};
  recipe.detector.module_size = {2, 1};
  recipe.detector.module_gap = {3, 1};
  std::string picture;
  for (const std::int32_t pixel : pixels_of(recipe)) picture += pixel == -1 ? '.' : '#';
  EXPECT_EQ(picture,
            "##...##"
            "......."
            "##...##");
}

TEST_F(GeneratedFrames, TheSeedAloneDecidesThePixels) {
  FrameRecipe recipe;
  recipe.detector.sizes = {{50, 200}};
  const std::vector<std::int32_t> first = pixels_of(recipe);
  EXPECT_EQ(pixels_of(recipe), first);
  ++recipe.seed;
  EXPECT_NE(pixels_of(recipe), first);
}

TEST_F(GeneratedFrames, StreamingChangesNoReflection) {
  const auto intensities = [&](const std::string& keys) {
    std::vector<double> found;
    for (const bb_reflection& row :
         reference_reflections(case_of(keys + "frames = 3\n[detector]\nsize = [90, 80]"))) {
      found.push_back(row.intensity);
    }
    return found;
  };
  const std::vector<double> resident = intensities("");
  EXPECT_THAT(resident, testing::Contains(testing::Gt(0)));
  EXPECT_EQ(intensities("streamed = true\n"), resident);
}

TEST_F(GeneratedFrames, MistakesAreRefusedByName) {
  const std::string detector = "\n[detector]\nsize = [9, 9]\n";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "detector"},
      {"treshold = 3" + detector, "did you mean threshold?"},
      {"half_width = 7" + detector, "half_width"},
      {"min_spot_size = 5\nmax_spot_size = 4" + detector, "must not exceed max_spot_size"},
      {"gain = 0" + detector, "gain"},
      {"[detector]\nsize = [0, 9]", "size must hold whole numbers from 1"},
      {"[detector]\nsize = [500000, 500000]", "pixels in all frames"},
      {detector + "trusted_range = [5, 4]", "lower end first"},
      {detector + "module_gap = [1, 1]", "module_size"},
      {detector + "[lattices]\ncount = 1\nblank = 2", "blank"},
      {"[detector]\nsize = [500000, 1]\n[lattices]\nspacing = 1", "lattice points"}};
  for (const auto& mistake : mistakes) {
    InputContext context;
    EXPECT_THAT(refusal_of([&] {
                  kernel_named("integration").from_case(case_of(mistake.first), {}, context);
                }),
                testing::AllOf(HasSubstr("own.toml"), HasSubstr(mistake.second)));
  }
}

TEST(QuickSuite, EveryStatusOfAReflectionOccurs) {
  std::set<std::string_view> seen;
  for (const Case& source : built_in_cases()) {
    if (source.kernel != "integration" || !source.is_in("quick")) continue;
    for (const bb_reflection& row : reference_reflections(source)) {
      seen.insert(kReflectionStatuses.at(static_cast<std::size_t>(row.status)));
    }
  }
  EXPECT_THAT(seen,
              testing::UnorderedElementsAreArray(kReflectionStatuses.data(), BB_TOO_WIDE + 1));
}

}  // namespace
}  // namespace braggbench::test
