// What `simulate` gives, refuses and says when nobody has chosen a model.
#include <algorithm>
#include <numeric>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/helpers/outside_data.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class DefaultPhysics : public testing::Test {
 protected:
  [[nodiscard]] Outcome simulate(const std::string& more) const {
    return workspace.run("simulate " + kFlags + more);
  }

  [[nodiscard]] std::vector<float> image(const std::string& more) const {
    const Outcome outcome = simulate(more);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return read_array<float>(workspace.path("floatimage.bin"));
  }

  const std::string kFlags =
      "-cell 23 29 34 -default_F 100 -N 4 -misset 21 -33 48 -detpixels 16 -pixel 0.5 -distance 80 "
      "-oversample 1 -seed 1 ";
  Workspace workspace;
};

TEST_F(DefaultPhysics, SourcesHaveTheirWeights) {
  workspace.write("sources.txt", "-10 0 0 1 1e-10\n-10 0 0 3 1.1e-10\n");
  const std::vector<float> first = image("-lambda 1");
  const std::vector<float> second = image("-lambda 1.1");
  const std::vector<float> both = image("-sourcefile sources.txt");
  for (std::size_t n = 0; n < both.size(); ++n)
    ASSERT_NEAR(both[n], (first[n] + 3 * second[n]) / 4, 1e-5 * both[n]);
}

TEST_F(DefaultPhysics, DivergenceStepsWithoutARangeSpanNone) {
  EXPECT_EQ(image("-divsteps 3"), image(""));
}

TEST_F(DefaultPhysics, UnderTheNameNanoBraggEachShortcutThatChangesTheImageIsNamed) {
  workspace.write("sources.txt", "-10 0 0 1 1e-10\n-10 0 0 3 1.1e-10\n");
  workspace.link("nanoBragg", braggbench_path());
  for (const auto& [flags, effect] : std::vector<std::pair<std::string, std::string>>{
           {"", ""},
           {"-cell 23 29 34 90 105 90", ""},
           {"-sourcefile sources.txt", "weights have no effect"},
           {"-detector_thick 450", "loses photons"},
           {"-curved_det", "mirrored"},
           {"-gauss_xtal", "Gaussian or tophat"},
           {"-phi 5 -osc 1", "at its start"},
           {"-cell 23 29 34 72 98 109", "skewed"},
           {"-water 1 -fluence 1e24", "fluence twice"},
           {"-pixel 4 -oversample 2", "first sample"}}) {
    workspace.program = braggbench_path();
    const std::vector<float> physical = image(flags);
    workspace.program = workspace.path("nanoBragg");
    const Outcome outcome = workspace.run(kFlags + flags);
    const std::vector<float> copied = read_array<float>(workspace.path("floatimage.bin"));
    double difference = 0;
    for (std::size_t n = 0; n < copied.size(); ++n)
      difference += std::abs(copied[n] - physical.at(n));
    EXPECT_EQ(difference > 1e-4 * std::reduce(physical.begin(), physical.end(), 0.0),
              !effect.empty())
        << flags;
    EXPECT_THAT(outcome.err, HasSubstr(effect.empty() ? "the nanobragg model" : effect));
    EXPECT_EQ(outcome.err.find("shortcut") != std::string::npos, !effect.empty()) << flags;
  }
}

TEST_F(DefaultPhysics, AnIntegerImageSaysWhatItLost) {
  EXPECT_THAT(simulate("-fluence 1e24").err, testing::Not(HasSubstr("clips")));
  const std::string bright = "-fluence 1e36 -scale 1 --nexus-noise counts.h5";
  const std::vector<float> photons = image(bright);
  const std::string said = simulate(bright).err;
  for (const auto& [file, most] : {std::pair{"intimage.img", 65495.0},
                                   {"noiseimage.img", 65495.0},
                                   {"counts.h5", 2147483647.0}}) {
    double pixels = 0;
    double lost = 0;
    for (const float value : photons) {
      pixels += value > most ? 1 : 0;
      lost += std::max(value - most, 0.0);
    }
    const std::size_t start = said.find(std::string(file) + " clips ");
    ASSERT_NE(start, std::string::npos) << said;
    const Words words = split_on_blanks(said.substr(start));  // FILE clips N pixels, which lose P
    EXPECT_NEAR(std::stod(words.at(2)), pixels, 1) << file;
    EXPECT_NEAR(std::stod(words.at(6)), lost, 1e-4 * lost) << file;
  }
  EXPECT_THAT(simulate("-fluence 1e36 -osc 1 --frames 2 --nexus-noise sweep.h5").err,
              HasSubstr("sweep.h5 clips"));
  workspace.write("bright.toml", "flags = '" + kFlags + "-fluence 1e36'");
  EXPECT_THAT(workspace.run("campaign --case bright.toml --images 2 --out stills").err,
              HasSubstr("master.h5 clips"));
}

TEST_F(DefaultPhysics, ABackgroundTableMustNotEndInNegativePhotons) {
  workspace.write("falls.stol", "0 10\n0.01 9\n0.02 4\n");
  workspace.write("rises.stol", "0.03 1\n0.04 9\n0.5 9\n");
  for (const std::string table : {"falls.stol", "rises.stol"}) {
    const Outcome outcome = simulate("--background " + table + ":0.1:1:18");
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(table + " covers sin(theta)/lambda from"));
    EXPECT_FALSE(std::filesystem::exists(workspace.path("floatimage.bin")));
  }
  EXPECT_EQ(simulate("--background falls.stol:0.1:1:18 -distance 200").status, 0);
}

TEST_F(DefaultPhysics, AFileThatCannotHoldTheImageIsRefused) {
  EXPECT_THAT(simulate("-curved_det --nexus image.h5").err,
              HasSubstr("cannot describe a curved detector"));
  EXPECT_THAT(simulate("-fluence 1e59 -default_F 1e9").err, HasSubstr("past float32's range"));
  EXPECT_THAT(workspace.file_names(), testing::IsEmpty());
}

}  // namespace
}  // namespace braggbench::test
