// The library, in this process and from an installation.
#include <atomic>
#include <csignal>

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "api/braggbench.hpp"
#include "tests/app/drawn_experiment.hpp"
#include "tests/helpers/manual.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kSmallImage = "-cell 23 29 34 81 97 106 -default_F 40 -N 5 -detpixels 24";
constexpr const char* kOneAtom =
    "CRYST1   20.000   30.000   40.000  90.00  90.00  90.00 P 1\n"
    "ATOM      1  C   LYS A   1       5.000   0.000   0.000  1.00  0.00           C\n";

TEST(Engine, SimulatesWhatTheCommandDoes) {
  const Workspace workspace;
  const Outcome outcome =
      workspace.run(std::string("simulate --port openmp --background water:0.1 -- ") + kSmallImage);
  ASSERT_EQ(outcome.status, 0) << outcome;

  Engine engine({.port = "openmp"});
  const Image image = engine.simulate(engine.exposure(kSmallImage, {.background = {"water:0.1"}}));
  EXPECT_EQ(bytes_of(std::vector<float>(image.photons.begin(), image.photons.end())),
            workspace.read("floatimage.bin"));
  EXPECT_THAT(image.counts, testing::IsEmpty());
}

TEST(Engine, SumsAtGivenIndicesAndSimulatesFromAModel) {
  const Workspace workspace;
  workspace.write("one atom.pdb", kOneAtom);
  Engine engine({.port = "openmp"});
  const auto factors = engine.structure_factors(
      engine.direct_sum(workspace.path("one atom.pdb"), {.indices = {{0, 0, 0}, {1, 0, 0}}}));
  EXPECT_NEAR(factors.at(0).real(), 6, 0.01);
  EXPECT_NEAR(std::arg(factors.at(1)), std::numbers::pi / 2, 1e-12);

  const Exposure exposure = engine.exposure("-N 3 -detpixels 16 -lambda 2",
                                            {.structure_file = workspace.path("one atom.pdb")});
  EXPECT_THAT(engine.simulate(exposure).photons, testing::Contains(testing::Gt(0)));
}

TEST(Engine, RefusesAProblemThatItsCallerHasSpoiled) {
  Engine engine({.port = "openmp"});
  Exposure exposure = engine.exposure(kSmallImage);
  exposure.spots->crystal.tables.front().amplitudes.clear();
  EXPECT_THAT([&] { engine.simulate(exposure); },
              ThrowsMessage<InputError>(HasSubstr("an amplitude for each")));
  EXPECT_THROW(engine.simulate({}), InputError);
  EXPECT_THROW(engine.structure_factors({}), InputError);
  EXPECT_THROW(engine.find_spots({}), InputError);
}

TEST(Engine, RefusesADetectorThatIsChangedInOnePlaceOnly) {
  Engine engine({.port = "openmp"});
  Exposure exposure = engine.exposure(kSmallImage, {.background = {"water:0.1"}});
  for (Detector* detector :
       {&exposure.detector, &exposure.spots->detector, &exposure.background->detector}) {
    detector->mask.assign(detector->pixel_count(), 0);
    if (detector == &exposure.background->detector) break;
    EXPECT_THAT([&] { engine.simulate(exposure); },
                ThrowsMessage<InputError>(HasSubstr("the same panels and mask")));
  }
  EXPECT_THAT(engine.simulate(exposure).photons, testing::Each(0));
}

TEST(Engine, RefusesWhatTheCommandsRefuse) {
  const Workspace workspace;
  workspace.write("atom.pdb", kOneAtom);
  const std::filesystem::path model = workspace.path("atom.pdb");
  const auto refusal = [](const char* cause) {
    return ThrowsMessage<InputError>(HasSubstr(cause));
  };
  EXPECT_THAT([] { Engine({.threads = -1}); }, refusal("threads"));

  Engine engine({.port = "openmp"});
  EXPECT_THAT([&] { return engine.exposure(kSmallImage + std::string(" \"-N 8")); },
              refusal("quote"));
  EXPECT_THAT([&] { engine.map("x.expt", {.voxels_per_index = 0}); }, refusal("voxels_per_index"));
  EXPECT_THAT([&] { engine.integrate("x.expt", {.pictured_frame = 0}); },
              refusal("pictured_frame"));
  EXPECT_THAT([&] { engine.integrate("x.expt", {.criteria = {.strong_sigmas = NAN}}); },
              refusal("threshold"));
  for (const double bad : {0.0, -1.0, double{NAN}, double{INFINITY}}) {
    EXPECT_THAT([&] { engine.integrate("x.expt", {.dmin_A = bad}); }, refusal("dmin_A"));
    EXPECT_THAT([&] { engine.integrate("x.expt", {.gain = bad}); }, refusal("gain"));
    EXPECT_THAT([&] { engine.integrate("x.expt", {.widths = {bad}}); }, refusal("sigma_m_deg"));
    EXPECT_THAT([&] { return engine.direct_sum(model, {.dmin_A = bad}); }, refusal("dmin_A"));
  }
  DirectSum sum = engine.direct_sum(model, {.indices = {{1, 0, 0}}});
  sum.indices.front() = {200, 2, 3};
  EXPECT_THAT([&] { engine.structure_factors(sum); }, refusal("fitted only up to 2"));
}

using EngineOnFrames = DrawnExperiment;

TEST_F(EngineOnFrames, ReturnsTheRowsAndFilesOfTheCommandAndCanBeCancelled) {
  draw_still(1);
  workspace.write("refined.expt", list.dump());
  ASSERT_EQ(workspace.run("integrate refined.expt --port openmp --out r.tsv").status, 0);

  Words messages;
  std::atomic<int> questions_left = INT32_MAX;
  Engine engine({.port = "openmp",
                 .log = {[&](const std::string& message) { messages.push_back(message); },
                         [&] { return --questions_left < 0; }}});
  const Reflections found =
      engine.integrate(workspace.path("refined.expt"), {.files = {IntegrationFile::tsv}});
  const std::string table = workspace.read("r.tsv");
  EXPECT_EQ(found.files.at(IntegrationFile::tsv), table);
  ASSERT_EQ(found.rows.size() + 1, std::count(table.begin(), table.end(), '\n'));
  for (const IntegratedReflection& row : found.rows) {
    EXPECT_THAT(table,
                HasSubstr(fmt::format("\n0\t{}\t{:.10g}\t{:.10g}\t{}\t", fmt::join(row.index, "\t"),
                                      row.intensity, row.variance, row.status)));
  }
  EXPECT_THAT(messages, testing::Contains(HasSubstr("using openmp:tuned")));

  // At its last question, which a reader asks from within the port.
  questions_left = INT32_MAX;
  engine.map(workspace.path("refined.expt"), {.size = GridSize{8, 8, 8}});
  questions_left = INT32_MAX - questions_left - 1;
  EXPECT_THROW(engine.map(workspace.path("refined.expt"), {.size = GridSize{8, 8, 8}}), Cancelled);
}

TEST(Library, CallsNothingThatForksExitsPrintsOrTakesASignal) {
  Workspace workspace;
  workspace.program = "/usr/bin/env";
  const Outcome imports =
      workspace.run("nm -D --undefined-only --format=just-symbols --without-symbol-versions",
                    {installation_root() / "lib/braggbench/libbraggbench.so"});
  const Words names = split_on_blanks(imports.out);
  ASSERT_THAT(names, testing::Contains("dlopen")) << imports;
  for (const char* name : {"fork", "vfork", "posix_spawn", "system", "exit", "_exit", "signal",
                           "sigaction", "raise", "kill", "pthread_kill", "setenv", "stdout",
                           "stderr", "printf", "puts", "_ZSt4cout", "_ZSt4cerr"})
    EXPECT_THAT(names, testing::Not(testing::Contains(name)));
}

TEST_F(EngineOnFrames, TheManualsProgramBuildsOutsideTheCheckoutAndRuns) {
  const ManualPage page("docs/library.md");
  EXPECT_LT(std::ranges::count(page.files.at("example.cpp"), '\n'), 40);
  draw_still(1);
  workspace.write("refined.expt", list.dump());
  workspace.write("1aki.pdb", kOneAtom);
  workspace.environment = {
      {"CXX", CXX_COMPILER}, {"CXXFLAGS", CXX_FLAGS}, {"CMAKE_GENERATOR", "Ninja"}};
  const Outcome outcome = page.run_in(workspace, "cmake() { '" CMAKE_PROGRAM "' \"$@\"; }");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("[1-9][0-9.e+]* photons"));
  EXPECT_THAT(outcome.out, HasSubstr("|F(1 1 0)| = 5.9"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("[1-9][0-9]* of [0-9]+ reflections"));

  // An error crosses from the library with its type.
  EXPECT_THAT(workspace.run("example-build/example missing.pdb refined.expt"),
              testing::FieldsAre(2, testing::_, HasSubstr("missing.pdb")));
}

}  // namespace

}  // namespace braggbench::test
