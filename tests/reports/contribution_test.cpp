// `contribute`, and what its file gives away.
#include <gmock/gmock.h>

#include "reports/anonymous.hpp"
#include "reports/formats.hpp"
#include "tests/helpers/program.hpp"
#include "tests/helpers/results.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kOneCell =
    "flags = '-cell 9 9 9 90 90 90 -default_F 5 -nointerpolate -detpixels 8'";

TEST(Contribution, LosesPathsAndNamesFromEveryText) {
  const std::string secret = "ada@node7: -I/opt/site/include in /home/A Q Lovelace/x.h on node77";
  braggbench::Run run;
  run.machine = {.label = secret,
                 .cpu = "EPYC",
                 .gpu = "MI300A",
                 .cpu_governor = "",
                 .system = secret,
                 .scheduler_job = "8812345",
                 .cpu_ceilings = {},
                 .gpu_ceilings = {}};
  PortFacts& port = run.ports.emplace_back();
  port.revision = port.compiler = port.flags = port.device.details = secret;
  port.obstacle = PortError(Status::unavailable, secret);
  Result& result = run.results.emplace_back();
  result.verdict.reason = secret;
  result.diagnosis = {secret};

  const braggbench::Run sent = made_anonymous(run, {"node7", "ada", "/home/A Q Lovelace", ""});
  EXPECT_EQ(sent.ports[0].flags, "[private]@[private]: [private] in [private] on node77");
  EXPECT_EQ(sent.machine.label, "EPYC + MI300A");
  const std::string file = result_json(sent);
  for (const char* word : {"ada@", "node7:", "/", "Lovelace", " Q ", "8812345"})
    EXPECT_THAT(file, Not(HasSubstr(word)));
}

TEST(Contribution, IsOneFileThatTheReportAddsToTheStudy) {
  Workspace workspace;
  workspace.environment = {{"SLURM_JOB_ID", "8812345"}};
  workspace.write("small.toml", kOneCell);
  const Outcome outcome =
      workspace.run("contribute --case small.toml --port openmp --port reference --seconds 0.01");
  ASSERT_EQ(outcome.status, 0) << outcome;
  ASSERT_EQ(workspace.file_names(), (Words{"braggbench-contribution.json", "small.toml"}));
  const std::string file = workspace.read("braggbench-contribution.json");
  EXPECT_THAT(file, HasSubstr("\"scheduler_job\":null"));
  EXPECT_THAT(file, Not(HasSubstr("/")));
  EXPECT_TRUE(entries_of(file).at(0).is_timed());

  ASSERT_EQ(workspace.run("report braggbench-contribution.json --out study.html").status, 0);
  EXPECT_THAT(workspace.read("study.html"), HasSubstr("<td>openmp</td>"));
}

TEST(Contribution, RecordsAFailureWithoutReproducers) {
  Workspace workspace;
  workspace.environment = {{"BRAGGBENCH_PORT_PATH", installation_root() / "test-ports"}};
  workspace.write("small.toml", kOneCell);
  const Outcome outcome =
      workspace.run("contribute --case small.toml --port faulty:error --out sent.json");
  EXPECT_EQ(outcome.status, 1) << outcome;
  ASSERT_EQ(workspace.file_names(), (Words{"sent.json", "small.toml"}));
  EXPECT_THAT(entries_of(workspace.read("sent.json")).at(0).reason, HasSubstr("fell off the bus"));
}

}  // namespace
}  // namespace braggbench::test
