// Ctrl-C leaves no half-written file. tests/validate/gate_test.cpp shows that it leaves no process.
#include <csignal>
#include <cstdlib>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "app/signals.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

TEST(Interruption, WhileWritingKeepsTheOldFilesAndAddsNone) {
  const Workspace workspace;
  workspace.write("floatimage.bin", "earlier");
  // Nobody reads the pipe, so the program stops there with its first file staged.
  ASSERT_EQ(mkfifo(workspace.path("pipe").c_str(), 0600), 0);
  const Words files_before = workspace.file_names();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    Process process = workspace.start(
        "simulate --port openmp -cell 9 9 9 90 90 90 -default_F 1 -detpixels 8 -intfile pipe");
    ASSERT_TRUE(eventually([&] { return workspace.file_names() != files_before; }))
        << process.err_so_far();
    process.send(signal);
    EXPECT_EQ(process.wait().status, 128 + signal);
    EXPECT_EQ(workspace.file_names(), files_before);
    EXPECT_EQ(workspace.read("floatimage.bin"), "earlier");
  }
}

TEST(Interruption, RemovesATemporaryFolderButNotWhatItLinksTo) {
  const Workspace workspace;
  workspace.write("kept", "");
  const auto interrupted_work = [&] {
    std::signal(SIGINT, SIG_DFL);
    app::handle_signals();
    setenv("TMPDIR", workspace.path("").c_str(), 1);
    const TemporaryFolder folder;
    std::filesystem::create_directory(folder.path() / "inner");
    std::filesystem::create_symlink(workspace.path(""), folder.path() / "link");
    for (int number = 0; number < 50; ++number)
      write_file(folder.path() / "inner" / std::to_string(number), "");
    std::raise(SIGINT);
  };
  EXPECT_EXIT(interrupted_work(), testing::KilledBySignal(SIGINT), "");
  EXPECT_THAT(workspace.file_names(), testing::ElementsAre("kept"));
}

}  // namespace
}  // namespace braggbench::test
