// Problems that go through a file, and files that are no good.
#include "validate/problem_file.hpp"

#include <gmock/gmock.h>

#include "formats/hdf5/hdf5.hpp"
#include "tests/helpers/problems.hpp"
#include "tests/helpers/program.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

// With both ends of each range, since some members change only the bounds.
std::vector<double> reference_ranges(const Problem& problem) {
  const std::vector<Oracle> oracles = problem.oracles();
  std::vector<double> numbers;
  for (std::size_t n = 0; n < oracles.size(); ++n) {
    const Evaluator evaluate = oracles[n].evaluator(reference::kFp64);
    const std::uint64_t count = oracles[n].length.value_or(problem.outputs()[n].count);
    for (std::uint64_t element = 0; element < count; element += 1 + count / 100) {
      const reference::Estimate estimate = evaluate(element);
      numbers.insert(numbers.end(), {estimate.low, estimate.value, estimate.high});
    }
  }
  return numbers;
}

using ProblemOfKernel = testing::TestWithParam<std::string_view>;

TEST_P(ProblemOfKernel, IsTheSameAfterAFile) {
  const Workspace workspace;
  const std::uint32_t count = GetParam() == "simulation" ? 40 : 10;
  for (std::uint32_t number = 1; number <= count; ++number) {
    const BuiltCase built = build_case(find_case(random_case_name(GetParam(), 3, number)));
    workspace.write("problem.h5", encode_problem(*built.problem, {}));
    EXPECT_EQ(reference_ranges(*build_case(find_case(workspace.path("problem.h5"))).problem),
              reference_ranges(*built.problem))
        << number;
  }
}

INSTANTIATE_TEST_SUITE_P(Every, ProblemOfKernel, testing::ValuesIn(kernel_names()),
                         [](const auto& kernel) { return std::string(kernel.param); });

TEST(ProblemFile, HoldsEveryQuickCase) {
  const Workspace workspace;
  for (const Case& source : built_in_cases()) {
    if (!source.is_in("quick")) continue;
    const std::string bytes = encode_problem(*build_case(source).problem, {});
    workspace.write("problem.h5", bytes);
    EXPECT_TRUE(encode_problem(*read_problem(workspace.path("problem.h5")), {}) == bytes)
        << source.name;
  }
}

void expect_refusal_of(const std::string& bytes, const std::string& cause) {
  const Workspace workspace;
  workspace.write("bad.h5", bytes);
  const Outcome outcome = workspace.run("validate --case bad.h5 --port openmp");
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("bad.h5"), HasSubstr(cause)));
}

TEST(ProblemFile, IsRefusedIfItBreaksAPromiseToPorts) {
  const Simulation good = simulation_from("-cell 23 29 34 90 90 90 -default_F 40 -detpixels 4");
  const auto changed = [&](void (*change)(Simulation&)) {
    Simulation bad = good;
    change(bad);
    return encode_problem(*problem_from(bad), {});
  };
  expect_refusal_of(changed([](Simulation& bad) { bad.beam.sources[0].table = 1; }),
                    "table must exist");
  expect_refusal_of(changed([](Simulation& bad) { bad.detector.mask = {1}; }), "mask");
  expect_refusal_of(changed([](Simulation& bad) { bad.crystal.tables[0].count[2] = 9; }),
                    "an amplitude for each index");
  expect_refusal_of(changed([](Simulation& bad) { bad.settings.scale = NAN; }),
                    "/problem/scale holds NaN");
  expect_refusal_of(encode_problem(*problem_from(good), {}).substr(0, 3000), "cut short");
}

std::string noise_file(std::uint32_t version, double image) {
  const hdf5::MemoryFile file;
  file.add("format_version", &version, {});
  file.add("kernel", "noise");
  const hdf5::Node problem = file.add_group("problem");
  const std::vector<double> means{0.5, 20};
  problem.add("means", means.data(), {2});
  problem.add("seed", 7);
  problem.add("image", image);
  return file.bytes();
}

TEST(ProblemFile, MayComeFromAnotherProgram) {
  const Workspace workspace;
  workspace.write("own.h5", noise_file(1, 3));
  EXPECT_EQ(workspace.run("validate --case own.h5 --port openmp").status, 0);
  expect_refusal_of(noise_file(2, 3), "format_version is 2");
  expect_refusal_of(noise_file(1, -3), "/problem/image");
  expect_refusal_of(hdf5::MemoryFile().bytes(), "no problem file");
}

}  // namespace
}  // namespace braggbench::test
