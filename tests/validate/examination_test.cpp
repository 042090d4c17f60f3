// What a user is told of a port that keeps state, and of one whose class proves nothing.
#include <gmock/gmock.h>

#include "tests/helpers/on_port.hpp"
#include "tests/helpers/results.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

struct Misconduct {
  const char* variant;
  const char* reason;
};

using ExaminedPort = testing::TestWithParam<Misconduct>;

TEST_P(ExaminedPort, IsToldTheStepAtWhichItFailsAndFailsItsReplay) {
  const Workspace workspace;
  const std::string port = std::string("faults:") + GetParam().variant;
  const Outcome outcome = workspace.run("validate --case one-column --json r.json --port", {port});
  EXPECT_EQ(outcome.status, 1) << outcome;
  const ResultEntry entry = entries_of(workspace.read("r.json")).at(0);
  EXPECT_EQ(entry.status, "fail");
  EXPECT_THAT(entry.reason, HasSubstr(GetParam().reason));

  constexpr std::string_view kReplay = "replay: braggbench ";
  const std::size_t start = outcome.out.find(kReplay) + kReplay.size();
  const Outcome replay =
      workspace.run(outcome.out.substr(start, outcome.out.find('\n', start) - start));
  EXPECT_EQ(replay.status, 1) << replay;
}

INSTANTIATE_TEST_SUITE_P(
    , ExaminedPort,
    testing::Values(Misconduct{"stale-by-size", "on a sibling problem of the same sizes"},
                    Misconduct{"stale-by-address", "on a sibling problem of the same sizes"},
                    Misconduct{"jobs-share-state", "with a second job uploaded meanwhile"},
                    Misconduct{"update-ignored", "after an update with unchanged_parts = 0"},
                    Misconduct{"update-keeps-too-much", "after an update with unchanged_parts = 1"},
                    Misconduct{"update-of-first-item", "of a batch whose item 1 was updated"},
                    Misconduct{"batch-reversed", "in item 0 of a batch"},
                    Misconduct{"binding-ignored", "the buffer given to bind_output"},
                    Misconduct{"input-overwritten", "it wrote to its input `amplitudes`"}),
    [](const auto& test) {
      return port_label({test.param.variant, test.index});
    });

TEST(Repeats, FindARareRace) {
  const Workspace workspace;
  const std::string command = "validate --case noise-switch --port faults:rare-race";
  EXPECT_EQ(workspace.run(command).status, 0);
  const Outcome outcome = workspace.run(command + " --repeat 10");
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("in repeat 6, "));
  EXPECT_THAT(outcome.out, HasSubstr(" --repeat 10 --seed "));
}

TEST(WideBounds, MakeNoPassButStillAFailure) {
  const Workspace workspace;
  const Outcome outcome =
      workspace.run("bench --case large-crystal --json r.json --port faults:blank-as-fp32");
  EXPECT_EQ(outcome.status, 3) << outcome;
  const ResultEntry entry = entries_of(workspace.read("r.json")).at(0);
  EXPECT_EQ(entry.status, "unsupported");
  EXPECT_THAT(entry.reason, HasSubstr("half the brightness would fit"));
  EXPECT_FALSE(entry.is_timed());

  ASSERT_EQ(workspace.run("simulate --case large-crystal").status, 0);
  const std::string check = "check floatimage.bin --case large-crystal --precision ";
  EXPECT_EQ(workspace.run(check + "mixed").status, 0);
  EXPECT_EQ(workspace.run(check + "fp32").status, 3);
  const std::vector<float> bright(workspace.read("floatimage.bin").size() / sizeof(float), 1e38F);
  workspace.write("floatimage.bin",
                  {reinterpret_cast<const char*>(bright.data()), bright.size() * sizeof(float)});
  EXPECT_EQ(workspace.run(check + "fp32").status, 1);
}

TEST(Seeds, AreNewForEachRunUnlessGivenButRandomProblemsStay) {
  const Workspace workspace;
  const auto seed_of = [&](const std::string& options) {
    EXPECT_EQ(workspace.run("validate --random 1 --kernel noise --json r.json " + options).status,
              0);
    const std::string text = workspace.read("r.json");
    return text.substr(text.find("sample_seed"), 24);
  };
  EXPECT_NE(seed_of(""), seed_of(""));
  EXPECT_EQ(entries_of(workspace.read("r.json")).at(0).case_name, "random-noise-1-1");
  EXPECT_EQ(seed_of("--seed 5"), seed_of("--seed 5"));
  EXPECT_EQ(entries_of(workspace.read("r.json")).at(0).case_name, "random-noise-5-1");
}

}  // namespace
}  // namespace braggbench::test
