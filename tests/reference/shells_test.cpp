// On noisy frames whose true intensities are known, shell by shell: I / true is 1, and
// z = (I - true) / sigma is standard normal.
#include <array>
#include <cmath>
#include <string>

#include <gmock/gmock.h>

#include "api/solving.hpp"
#include "datasets/generated_frames.hpp"
#include "support/input_context.hpp"
#include "tests/helpers/program.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

constexpr double kSide = 1100;  // of the detector, in pixels

struct Scenario {
  const char* name;
  const char* top;       // keys of the case
  const char* detector;  // likewise
  const char* lattices;
};

// Each has frames enough for the noise of a shell's sum to be well under 2%.
constexpr std::array kScenarios{
    Scenario{"Narrow", "frames = 3", "", "spacing = 25\nsigma = [0.7, 0.7]"},
    Scenario{"NarrowAndFaint", "frames = 16", "", "spacing = 21\nsigma = [0.7, 0.7]\nphotons = 40"},
    Scenario{"NarrowAndBright", "frames = 3", "trusted_range = [0, 2000000000]",
             "spacing = 25\nsigma = [0.7, 0.7]\nphotons = 1e7"},
    Scenario{"Middling", "frames = 8", "", "spacing = 33\nsigma = [2, 2]\nphotons = 300"},
    Scenario{"Wide", "frames = 12", "", "spacing = 49\nsigma = [4, 4]\nphotons = 800"},
    Scenario{"WideAndBright", "frames = 12", "", "spacing = 53\nsigma = [4, 4]\nphotons = 1e6"},
    Scenario{"Widening", "frames = 10", "", "spacing = 45\nsigma = [1, 1]\nwidening = 3.5"},
    Scenario{"Streaks", "frames = 12", "", "spacing = 51\nsigma = [6, 0.7]\nphotons = 500"},
    Scenario{"RadialStreaks", "frames = 12", "",
             "spacing = 51\nsigma = [6, 0.7]\nphotons = 500\nradial = true"},
    Scenario{"TwoLattices", "frames = 5", "", "count = 2\nspacing = 45\nphotons = 1e4"},
    Scenario{"Gain", "frames = 3\ngain = 7.5", "", "spacing = 25"},
    Scenario{"ReadNoise", "frames = 4",
             "read_noise = 4\npedestal = 4\ntrusted_range = [-99, 99999]",
             "spacing = 25\nphotons = 300"},
    Scenario{"Sweep", "frames = 20\nsweep = true", "",
             "spacing = 25\nphotons = 3000\nperiod = 8\nrocking_sigma = 0.5"}};

struct Shell {
  double predicted = 0;
  double count = 0;
  double intensity = 0;
  double truth = 0;
  double z = 0;
  double squared_z = 0;

  void add(const bb_reflection& row, double true_intensity) {
    ++predicted;
    if (static_cast<int>(row.status) != BB_SUMMED) return;
    const double error = (row.intensity - true_intensity) / std::sqrt(row.variance);
    *this = {predicted,
             count + 1,
             intensity + row.intensity,
             truth + true_intensity,
             z + error,
             squared_z + error * error};
  }
  [[nodiscard]] double spread() const {
    return std::sqrt(squared_z / count - std::pow(z / count, 2));
  }
};

// For each prediction of a generated case, what its frames hold of it on average, in detector
// units.
std::vector<double> true_intensities(const Case& source) {
  const FrameRecipe recipe = read_frame_recipe(source.file);
  std::vector<double> intensities;
  for (const GeneratedSpot& spot : generate_spots(recipe, generate_layout(recipe))) {
    intensities.push_back(recipe.detector.gain * spot.recorded_photons());
  }
  return intensities;
}

std::vector<bb_reflection> integrate_case(const Case& source) {
  return integrate(WorkingPort("openmp:tuned", "integration", {}),
                   build_case(source).problem->as<Integration>());
}

Case case_of(const Workspace& space, const Scenario& scenario) {
  space.write(
      "noisy.toml",
      fmt::format("kernel = 'integration'\nbackground = 5\n{}\n[detector]\nsize = [{}, {}]\n"
                  "{}\n[lattices]\nfalloff = 1.5\n{}\n",
                  scenario.top, kSide, kSide, scenario.detector, scenario.lattices));
  return read_case(space.path("noisy.toml"));
}

using GeneratedShells = testing::TestWithParam<Scenario>;

TEST_P(GeneratedShells, HaveTheTrueIntensitiesAndHonestVariances) {
  const Workspace space;
  const Case source = case_of(space, GetParam());
  const std::vector<bb_reflection> rows = integrate_case(source);
  const std::vector<double> truths = true_intensities(source);
  ASSERT_EQ(rows.size(), truths.size());
  std::array<Shell, 4> shells;  // of equal area, but that the last has the corners
  for (std::size_t n = 0; n < rows.size(); ++n) {
    if (static_cast<int>(rows[n].status) == BB_OUTSIDE) continue;
    const double radius = std::hypot(rows[n].x / kSide - 0.5, rows[n].y / kSide - 0.5);
    shells.at(std::min(static_cast<int>(14 * radius * radius), 3)).add(rows[n], truths[n]);
  }
  for (const Shell& shell : shells) {
    fmt::print("{}: n {}, I / true {:.3f}, spread {:.3f}\n", GetParam().name, shell.count,
               shell.intensity / shell.truth, shell.spread());
    EXPECT_GE(shell.count, 0.75 * shell.predicted);
    EXPECT_NEAR(shell.intensity / shell.truth, 1, 0.02);
    EXPECT_NEAR(shell.spread(), 1, 0.1);
  }
}

INSTANTIATE_TEST_SUITE_P(Spots, GeneratedShells, testing::ValuesIn(kScenarios),
                         [](const auto& scenario) { return scenario.param.name; });

std::vector<int> statuses_of(const char* lattices) {
  const Workspace space;
  std::vector<int> statuses;
  for (const bb_reflection& row : integrate_case(case_of(space, {"", "", "", lattices})))
    statuses.push_back(static_cast<int>(row.status));
  return statuses;
}

TEST(GeneratedSpots, ThatNoMaskCanHoldAreNeverSummed) {
  for (const char* lattices : {"spacing = 71\nphotons = 1e4\nsigma = [14, 0.7]",
                               "spacing = 71\nphotons = 1e4\nsigma = [12, 1]\nradial = true",
                               "spacing = 91\nphotons = 1e5\nsigma = [11, 11]"}) {
    EXPECT_THAT(statuses_of(lattices),
                testing::AllOf(testing::SizeIs(testing::Gt(100)), testing::Each(BB_TOO_WIDE)))
        << lattices;
  }
}

TEST(GeneratedSpots, AtTheLowestAnglesAloneGiveAWeakLatticeItsMasks) {
  const Workspace space;
  space.write("weak.toml",
              "kernel = 'integration'\n[detector]\nsize = [1100, 1100]\n"
              "[lattices]\nspacing = 25\nphotons = 200\nfalloff = 300\n");
  for (const bb_reflection& row : integrate_case(read_case(space.path("weak.toml"))))
    ASSERT_NE(row.status, BB_NO_REFERENCE);
}

}  // namespace
}  // namespace braggbench::test
