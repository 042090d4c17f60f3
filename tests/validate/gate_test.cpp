// What the program makes of ports that misbehave. They are in test_ports/.
#include <algorithm>
#include <csignal>
#include <fstream>

#include <gmock/gmock.h>

#include "tests/helpers/program.hpp"
#include "tests/helpers/results.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// The numbers of the processes that the faulty port says are waiting.
Words waiting_processes(const std::string& messages) {
  const Words words = split_on_blanks(messages);
  Words numbers;
  for (std::size_t n = 2; n < words.size(); ++n) {
    if (words[n - 2] == "waiting" && words[n].ends_with('.')) {
      numbers.push_back(words[n].substr(0, words[n].size() - 1));
    }
  }
  return numbers;
}

// A zombie counts as gone: in a container nothing may be there to reap it.
bool is_gone(const std::string& process) {
  std::string status;
  std::getline(std::ifstream("/proc/" + process + "/stat"), status);
  return status.empty() || status.find(") Z ") != std::string::npos;
}

void expect_no_process_left(const std::string& messages) {
  const Words processes = waiting_processes(messages);
  EXPECT_FALSE(processes.empty());
  for (const std::string& process : processes) {
    EXPECT_TRUE(eventually([&] { return is_gone(process); })) << "process " << process;
  }
}

class Gate : public testing::Test {
 protected:
  Gate() {
    workspace.environment = {{"BRAGGBENCH_PORT_PATH", test_port("")}};
    // Outside `quick`, each timed run would spend seconds on measuring the processor's ceilings.
    const std::string flags =
        "suites = ['quick']\nflags = '-cell 9 9 9 90 90 90 -default_F 5 -nopolar -oversample 1 ";
    workspace.write("first.toml", flags + "-detpixels_f 9 -detpixels_s 5 -pixel 2'");
    workspace.write("second.toml", flags + "-detpixels 4'");
  }

  static std::filesystem::path test_port(const std::string& file_name) {
    return installation_root() / "test-ports" / file_name;
  }

  // Validates and times, and keeps the entries of the result file.
  Outcome bench(const std::string& selection, const Words& more = {}) {
    Outcome outcome = workspace.run("bench --json result.json --seconds 0.2 " + selection, more);
    if (std::filesystem::exists(workspace.path("result.json"))) {
      entries = entries_of(workspace.read("result.json"));
    }
    return outcome;
  }

  Workspace workspace;
  std::vector<ResultEntry> entries;
};

TEST_F(Gate, PassesAndTimesAPortWithOnlyTheRequiredFunctions) {
  const Outcome outcome =
      bench("--case first.toml --port", {test_port("braggbench-port-plain.so")});
  ASSERT_EQ(outcome.status, 0) << outcome;
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_EQ(entries[0].port, "plain");
  EXPECT_EQ(entries[0].status, "pass");
  EXPECT_GE(entries[0].kernel_samples, 3U);
  EXPECT_EQ(entries[0].end_to_end_samples, entries[0].kernel_samples);
}

TEST_F(Gate, SimulatesOnAPortWithoutBuffersOrOtherKernels) {
  const std::string exposure = "--case first.toml --background water:0.1";
  const Outcome outcome = workspace.run("simulate --port plain -seed 1 " + exposure);
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(workspace.run("check floatimage.bin --precision fp64 " + exposure).status, 0);
}

struct Fault {
  const char* variant;
  const char* status;
  const char* reason;
};

class GateOnFault : public Gate, public testing::WithParamInterface<Fault> {};

TEST_P(GateOnFault, GivesAVerdictAndNoTimeAndGoesOn) {
  const Outcome outcome =
      bench("--case first.toml --case second.toml --port faulty:right --port faulty:" +
            std::string(GetParam().variant));
  EXPECT_EQ(outcome.status, 1) << outcome;
  ASSERT_EQ(entries.size(), 4U);
  for (const ResultEntry& entry : entries) {
    const bool is_right = entry.variant == "right";
    EXPECT_EQ(entry.status, is_right ? "pass" : GetParam().status);
    EXPECT_EQ(entry.is_timed(), is_right);
    EXPECT_THAT(entry.reason, HasSubstr(is_right ? "" : GetParam().reason));
  }
  EXPECT_THAT(outcome.out, HasSubstr(GetParam().reason));
}

INSTANTIATE_TEST_SUITE_P(Faults, GateOnFault,
                         testing::Values(Fault{"wrong", "fail", "out of bounds; pixel ("},
                                         Fault{"nan", "fail", "is NaN"},
                                         Fault{"right-once", "fail", "second run"},
                                         Fault{"wrong-while-timed", "fail", "while being timed"},
                                         Fault{"wrong-in-one-sample", "fail", "while being timed"},
                                         Fault{"crash-while-timed", "crash", "while being timed"},
                                         Fault{"skip-last-pixel", "fail", "never written"},
                                         Fault{"download-less", "fail", "never written"},
                                         Fault{"write-after", "fail", "outside its output"},
                                         Fault{"write-before", "fail", "outside its output"},
                                         Fault{"download-more", "fail", "outside its output"},
                                         Fault{"crash", "crash", "signal 6"},
                                         // A sanitizer's own exit handler may change the reason.
                                         Fault{"exit", "crash", ""},
                                         Fault{"exit-on-release", "crash", "ended the process"},
                                         Fault{"decline-too-late", "crash", "run failed"},
                                         Fault{"error", "crash", "fell off the bus"}),
                         [](const testing::TestParamInfo<Fault>& fault) {
                           std::string label = fault.param.variant;
                           std::replace(label.begin(), label.end(), '-', '_');
                           return label;
                         });

TEST_F(Gate, EndsAHangingPortWithItsChildrenAndGoesOn) {
  const Outcome outcome = bench("--case first.toml --port faulty:hang --port plain --timeout 3");
  EXPECT_EQ(outcome.status, 1) << outcome;
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].status, "timeout");
  EXPECT_FALSE(entries[0].is_timed());
  EXPECT_EQ(entries[1].status, "pass");
  expect_no_process_left(outcome.err);
}

TEST_F(Gate, EndsTheProcessesThatAPortLeaves) {
  const Outcome outcome = workspace.run("validate --case first.toml --port faulty:fork");
  EXPECT_EQ(outcome.status, 0) << outcome;
  expect_no_process_left(outcome.err);
}

TEST_F(Gate, ReportsOnceOnAPortWhoseForkedCopyExits) {
  const Outcome outcome = bench("--case first.toml --case second.toml --port faulty:fork-and-exit");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(entries.size(), 2U);
  EXPECT_EQ(outcome.out.find("first"), outcome.out.rfind("first")) << outcome;
}

TEST_F(Gate, JudgesAPortAndNotItsForkedCopy) {
  const Outcome right = workspace.run("validate --case first.toml --port faulty:wrong-in-copy");
  EXPECT_EQ(right.status, 0) << right;
  const Outcome wrong = workspace.run("validate --case first.toml --port faulty:right-in-copy");
  EXPECT_EQ(wrong.status, 1) << wrong;
  EXPECT_THAT(wrong.out, HasSubstr("out of bounds"));
}

TEST_F(Gate, KeepsWhatAPortPrintsOutOfTheTableAndTheResult) {
  workspace.environment["ON_LOADING"] = "print";
  for (const std::string& port : Words{"faulty:print", test_port("loading-port.so")}) {
    const Outcome outcome = bench("--case first.toml --port", {port});
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.out + workspace.read("result.json"), Not(HasSubstr("chatter")));
    EXPECT_THAT(outcome.err, HasSubstr("chatter"));
  }
}

TEST_F(Gate, FailsAPortThatExitsWhileItIsLoadedAndGoesOn) {
  workspace.environment["ON_LOADING"] = "exit";
  const Outcome outcome =
      bench("--case first.toml --port", {test_port("loading-port.so"), "--port", "plain"});
  EXPECT_EQ(outcome.status, 1) << outcome;
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].status, "crash");
  EXPECT_EQ(entries[1].status, "pass");
}

TEST_F(Gate, LeavesNoProcessAndNoFileWhenInterrupted) {
  const Words files_before = workspace.file_names();
  for (const int signal : {SIGINT, SIGTERM}) {
    Process process = workspace.start("run --case first.toml --port plain --port faulty:hang");
    ASSERT_TRUE(eventually([&] { return waiting_processes(process.err_so_far()).size() == 2; }));
    process.send(signal);
    const Outcome outcome = process.wait();
    EXPECT_EQ(outcome.status, 128 + signal) << outcome;
    expect_no_process_left(outcome.err);
    EXPECT_EQ(workspace.file_names(), files_before);
  }
}

TEST_F(Gate, DoesNotSucceedWhenEverythingIsDeclined) {
  const Outcome outcome = bench("--case square --case noise-one-pixel --port plain");
  EXPECT_EQ(outcome.status, 3) << outcome;
  ASSERT_EQ(entries.size(), 2U);
  for (const ResultEntry& entry : entries) {
    EXPECT_EQ(entry.status, "unsupported");
    EXPECT_FALSE(entry.is_timed());
  }
  EXPECT_EQ(entries[0].reason, "only one unit cell");
  EXPECT_EQ(entries[1].reason, "the port has no noise kernel");
}

TEST_F(Gate, SucceedsWhenSomeIsDeclinedUnlessARequiredPortDidNothing) {
  EXPECT_EQ(workspace.run("validate --case square --case first.toml --port plain").status, 0);
  const Outcome outcome = workspace.run("validate --case square --port reference --require plain");
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("required port plain"));
}

TEST_F(Gate, DoesNotSucceedWithoutARequiredGpu) {
  workspace.environment["CUDA_VISIBLE_DEVICES"] = "";
  const Outcome outcome = bench("--case first.toml --port plain --require cuda");
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("cuda is unavailable"));
}

TEST_F(Gate, RecordsANamedPortThatIsUnavailableOnce) {
  workspace.environment["CUDA_VISIBLE_DEVICES"] = "";
  const Outcome outcome = bench("--case first.toml --port cuda:tuned --port cuda:tuned");
  EXPECT_EQ(outcome.status, 3) << outcome;
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_EQ(entries[0].status, "unavailable");
}

TEST_F(Gate, SaysWhereMissingDataComesFrom) {
  workspace.environment["BRAGGBENCH_DATA"] = workspace.path("");
  const Outcome outcome = bench("--case measured-background --port reference");
  EXPECT_EQ(outcome.status, 3) << outcome;
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_EQ(entries[0].status, "unavailable");
  EXPECT_THAT(entries[0].reason, HasSubstr("github.com/bl831/nanoBragg"));
}

TEST_F(Gate, RefusesAnotherInterfaceVersionAndNamesBoth) {
  const Outcome outcome = bench("--case first.toml --port", {test_port("future-port.so")});
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("interface 2, but this program has interface 1"));
  EXPECT_TRUE(entries.empty());
}

TEST_F(Gate, RefusesWhatIsNotAPort) {
  workspace.write("text.so",
                  "This file is long enough to have a header, but it is no library at all.");
  for (const std::filesystem::path& file :
       {test_port("not-a-port.so"), workspace.path("text.so")}) {
    const Outcome outcome = bench("--case first.toml --port", {file});
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(file.filename().string() + " is not a port"));
    EXPECT_TRUE(entries.empty());
  }
}

TEST_F(Gate, RefusesAnIncompleteTable) {
  for (const auto& [fault, message] : {std::pair{"no-table", "is not a port"},
                                       {"no-size", "is not a port"},
                                       {"no-variants", "is not a port"},
                                       {"no-version", "built for port interface 0"},
                                       {"no-run", "one of its four functions"}}) {
    workspace.environment["ON_LOADING"] = fault;
    const Outcome outcome = bench("--case first.toml --port", {test_port("loading-port.so")});
    EXPECT_EQ(outcome.status, 2) << fault << ": " << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << fault;
    EXPECT_TRUE(entries.empty());
  }
}

TEST_F(Gate, RefusesTheSameLibrariesToSimulate) {
  const Words files_before = workspace.file_names();
  for (const auto& [library, message] : {std::pair{"not-a-port.so", "is not a port"},
                                         {"future-port.so", "built for port interface 2"}}) {
    const Outcome outcome =
        workspace.run("simulate --case first.toml --port", {test_port(library)});
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(workspace.file_names(), files_before);
  }
}

}  // namespace
}  // namespace braggbench::test
