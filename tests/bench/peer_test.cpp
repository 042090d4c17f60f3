// `bench --peer`, with our own program standing in for nanoBragg.
#include <gmock/gmock.h>

#include "tests/helpers/program.hpp"
#include "tests/helpers/results.hpp"

namespace braggbench::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class PeerBench : public testing::Test {
 protected:
  PeerBench() {
    workspace_.link("nanoBragg", braggbench_path());
    fs::create_directory(workspace_.path("tmp"));
    workspace_.environment = {{"TMPDIR", workspace_.path("tmp")}};
  }

  // A peer that is a shell script. In it, $ours is a right program.
  std::string script(const std::string& commands) {
    workspace_.write("my peer", "#!/bin/sh\nours=\"${0%/*}/nanoBragg\"\n" + commands + "\n");
    fs::permissions(workspace_.path("my peer"), fs::perms::owner_exec, fs::perm_options::add);
    return "my peer";
  }

  void bench(const std::string& peer, const std::string& case_name, int expected_status) {
    const Outcome outcome =
        workspace_.run("bench --port openmp:tuned --seconds 0.01 --json result.json",
                       {"--case", case_name, "--peer", "nanobragg=" + peer});
    EXPECT_EQ(outcome.status, expected_status) << outcome;
    const std::vector<ResultEntry> entries = entries_of(workspace_.read("result.json"));
    ASSERT_EQ(entries.size(), 2U);
    ours = entries[0];
    theirs = entries[1];
    EXPECT_EQ(ours.status, "pass") << ours.reason;
    EXPECT_EQ(theirs.port, "nanobragg");
    EXPECT_EQ(theirs.is_timed(), theirs.status == "pass");
    EXPECT_TRUE(fs::is_empty(workspace_.path("tmp")));
  }

  ResultEntry ours;
  ResultEntry theirs;

 private:
  Workspace workspace_;
};

// In this case the physical model, which it asks for, differs from nanoBragg's.
TEST_F(PeerBench, TimesBothProcessesOnTheSameWorkInTheNanoBraggModel) {
  bench("nanoBragg", "thick-tilted", 0);
  EXPECT_EQ(theirs.status, "pass") << theirs.reason;
  EXPECT_GE(theirs.process_samples, 3U);
  EXPECT_GE(ours.process_samples, 3U);
  EXPECT_EQ(ours.input_hash, theirs.input_hash);
  EXPECT_EQ(theirs.kernel_samples, 0U);
}

TEST_F(PeerBench, FailsAPeerThatIsSlightlyTooBright) {
  bench(script(R"(exec "$ours" "$@" -fluence 1.2595e29)"), "square", 1);
  EXPECT_EQ(theirs.status, "fail");
  EXPECT_THAT(theirs.reason, HasSubstr("out of bounds"));
}

TEST_F(PeerBench, FailsAPeerThatWritesItsImageOnlyOnce) {
  bench(script(R"([ -e "$ours.ran" ] || { : > "$ours.ran"; exec "$ours" "$@"; })"), "square", 1);
  EXPECT_EQ(theirs.status, "fail");
  EXPECT_THAT(theirs.reason, HasSubstr("it wrote no floatimage.bin"));
}

TEST_F(PeerBench, QuotesTheLastWordsOfAPeerThatCrashes) {
  bench(script("echo reading; echo out of memory; kill -ABRT $$"), "square", 1);
  EXPECT_EQ(theirs.status, "crash");
  EXPECT_THAT(theirs.reason, testing::EndsWith("after: out of memory"));
}

TEST_F(PeerBench, DeclinesACaseThatFlagsCannotDescribe) {
  bench("nanoBragg", "panels", 0);
  EXPECT_EQ(theirs.status, "unsupported");
}

}  // namespace
}  // namespace braggbench::test
