// No command destroys a file that it reads or a good result, or hides that it could not write.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/app/drawn_experiment.hpp"
#include "tests/formats/hdf5_writer.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class ProtectedFiles : public DrawnExperiment {
 protected:
  ProtectedFiles() {
    workspace.write("F.hkl", "1 0 0 5\n0 1 1 7\n");
    workspace.write("case.toml", "flags = '-cell 20 30 40 -hkl F.hkl -detpixels 4 -oversample 1'");
  }

  void expect_kept(const std::string& file, const std::string& command) const {
    const std::string before = workspace.read(file);
    const Outcome outcome = workspace.run(command);
    EXPECT_EQ(outcome.status, 2) << command << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("would overwrite")) << command;
    EXPECT_EQ(workspace.read(file), before) << command;
  }

  // As m_data_000001.h5, which a master file is to name.
  void write_data_file() {
    draw_still(1);
    write_hdf5();
    std::filesystem::rename(workspace.path("frames.h5"), workspace.path("m_data_000001.h5"));
    list["imageset"][0] = {{"images", {"m_master.h5"}}};
    workspace.write("a.expt", list.dump());
  }
};

TEST_F(ProtectedFiles, TheFramesBehindAMasterFileAreKept) {
  write_data_file();
  workspace.link("link.tsv", workspace.path("m_data_000001.h5"));
  const Sizes shape{1, kHeight, kWidth};
  for (const bool is_virtual : {false, true}) {
    {
      Hdf5Writer master(workspace.path("m_master.h5"));
      if (is_virtual) {
        master.add_virtual("/entry/data/data", H5T_STD_I32LE, shape,
                           {{{}, "m_data_000001.h5", shape}});
      } else {
        master.link("/entry/data/data_000001", "m_data_000001.h5");
      }
    }
    ASSERT_EQ(workspace.run("map a.expt --grid 8,8,8 --out map.h5").status, 0);
    expect_kept("m_data_000001.h5", "map a.expt --grid 8,8,8 --out m_data_000001.h5");
    expect_kept("m_data_000001.h5", "integrate a.expt --out link.tsv");
    expect_kept("m_master.h5", "map a.expt --grid 8,8,8 --out m_master.h5");
  }
}

TEST_F(ProtectedFiles, ACaseItsInputsAndAPortAreKeptThroughAnyLink) {
  std::filesystem::copy(installation_root() / "lib/braggbench/braggbench-port-openmp.so",
                        workspace.path("own.so"));
  for (const std::string input : {"case.toml", "F.hkl", "own.so"}) {
    workspace.link("soft", workspace.path(input));
    std::filesystem::remove(workspace.path("hard"));
    std::filesystem::create_hard_link(workspace.path(input), workspace.path("hard"));
    for (const std::string output : {"soft", "hard"}) {
      expect_kept(input, "simulate --case case.toml --port ./own.so -floatfile " + output);
      expect_kept(input, "validate --case case.toml --port ./own.so --json " + output);
      if (input != "own.so") expect_kept(input, "export --case case.toml --out " + output);
    }
  }
  ASSERT_EQ(workspace.run("simulate --case case.toml").status, 0);
  expect_kept("intimage.img", "simulate --case case.toml -img intimage.img");
}

TEST_F(ProtectedFiles, ARunThatCheckedNothingKeepsTheLastResult) {
  const std::string run = "run --seconds 0.01 --processes 1 --case one-pixel --out out --port ";
  ASSERT_EQ(workspace.run(run + "openmp:tuned").status, 0);
  const std::string result = workspace.read("out/result.json");
  const std::string junit = workspace.read("out/junit.xml");
  const Outcome outcome = workspace.run("run --case fft-odd --out out --port", {PORT_WITHOUT_FFT});
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_EQ(workspace.read("out/result.json"), result);
  EXPECT_EQ(workspace.read("out/junit.xml"), junit);
}

TEST_F(ProtectedFiles, NoOtherCommandWritesOverACampaign) {
  ASSERT_EQ(workspace.run("campaign --case case.toml --images 2 --out stills").status, 0);
  expect_kept("stills/result.json", "run --case one-pixel --out stills");
  expect_kept("stills/master.h5", "simulate --case case.toml --nexus stills/master.h5");
}

TEST_F(ProtectedFiles, OutputThatCannotBeWrittenIsAFailure) {
  for (const char* command :
       {"list cases", "--version", "validate --case one-pixel --port openmp:tuned",
        "simulate --case case.toml -printout"}) {
    const Outcome outcome =
        workspace.run_under({"/bin/sh", "-c", R"(exec "$@" >/dev/full)", "sh"}, command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr("cannot write the standard output")) << command;
  }
  EXPECT_THAT(workspace.run("simulate --case case.toml -floatfile /dev/full").err,
              HasSubstr("No space left"));
}

TEST_F(ProtectedFiles, Hdf5NeedsNoLocks) {
  write_data_file();
  Hdf5Writer(workspace.path("m_master.h5")).link("/entry/data/data_000001", "m_data_000001.h5");
  workspace.environment["LD_PRELOAD"] = installation_root() / "test-ports/without-locks.so";
  for (const int error : {524, ENOLCK}) {
    workspace.environment["FLOCK_ERRNO"] = std::to_string(error);
    for (const char* command :
         {"export --case case.toml --out p.h5", "validate --case p.h5 --port openmp:tuned",
          "map a.expt --grid 8,8,8 --out map.h5",
          "simulate --case case.toml -osc 1 --frames 2 --nexus sweep.h5",
          "campaign --case case.toml --images 2 --out stills"}) {
      const Outcome outcome = workspace.run(command);
      EXPECT_EQ(outcome.status, 0) << command << outcome;
    }
  }
}

TEST_F(ProtectedFiles, NoLibraryIsLoadedFromTheWorkingFolder) {
  for (const char* library : {"libz.so.1", "libgomp.so.1", "libomp.so.5", "libstdc++.so.6",
                              "libtrilinos_kokkoscore.so.13.2"})
    workspace.write(library, "This is no library, and the loader would stop at it.");
  const Outcome here = workspace.run("list ports");
  EXPECT_EQ(here.status, 0) << here;
  EXPECT_EQ(here.out, Workspace().run("list ports").out);
}

}  // namespace
}  // namespace braggbench::test
