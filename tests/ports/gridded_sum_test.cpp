// The gridded variants of the direct sum, on each path of their plan.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "model/direct_sum.hpp"
#include "ports/common/algorithms/gridded_sum/plan.hpp"
#include "tests/helpers/on_port.hpp"
#include "tests/helpers/results.hpp"

namespace braggbench::test {
namespace {

using GriddedSum = OnPort;

std::string case_with(std::string_view atoms, std::string_view indices) {
  return fmt::format("kernel = 'direct_sum'\natoms = {{{}}}\nrandom_indices = {{{}}}", atoms,
                     indices);
}

TEST_P(GriddedSum, KeepsTheBoundsOfTheDirectSum) {
  const Workspace workspace;
  workspace.write(
      "oblique.toml",
      case_with("cell = [21, 21, 21, 52, 52, 52], space_group = 'R 3', count = 150, copies = 2",
                "count = 50, limit = 1"));
  workspace.write(
      "upright.toml",
      case_with("cell = [9, 30, 14, 90, 90, 90], space_group = 'P 21 21 21', count = 400",
                "count = 50, limit = 1, fractional = true"));
  for (const std::string variant : {":gridded", ":gridded-mixed"}) {
    const Outcome outcome = workspace.run(
        "validate --case oblique.toml --case upright.toml --case sum-dense-reflections --port",
        {GetParam() + variant});
    EXPECT_THAT(outcome.out, testing::EndsWith("\n3 passed, 0 failed\n")) << outcome;
  }
}

TEST_P(GriddedSum, DeclinesAHugeSparseBox) {
  const Workspace workspace;
  const Outcome outcome = workspace.run("validate --case sum-far-atoms --json r.json --port",
                                        {GetParam() + ":gridded"});
  const ResultEntry entry = entries_of(workspace.read("r.json")).at(0);
  EXPECT_EQ(entry.status, "unsupported") << outcome;
  EXPECT_THAT(entry.reason, testing::HasSubstr("grid"));
}

INSTANTIATE_TEST_SUITE_P(Ports, GriddedSum,
                         testing::Values("openmp", "kokkos-serial", "cuda", "hip", "kokkos-cuda"),
                         port_label);

// Carbon along a diagonal of a cell with a fourfold axis along c.
DirectSum tetragonal_sum(double b_edge_A) {
  DirectSum sum;
  sum.structure.fractionalise_per_A = {1 / 30.0, 0, 0, 0, 1 / b_edge_A, 0, 0, 0, 1 / 20.0};
  sum.structure.species = {{{2.3, 1, 1.6, 0.9}, {20.8, 10.2, 0.6, 51.7}, 0.2, 0, 0, 6, 0}};
  for (int n = 0; n < 500; ++n)
    sum.structure.atoms.push_back({{0.05 * n, 0.03 * n, 0.02 * n}, 1, 20, {}, 0, 0});
  sum.structure.symmetry.push_back({{{0, -1, 0}, {1, 0, 0}, {0, 0, 1}}, {}});
  sum.indices = {{0, 0, 0}, {3, 1, 2}};
  return sum;
}

TEST(GridPlan, TakesTheSymmetryLastOnlyIfTheCellObeysIt) {
  EXPECT_TRUE(ports::plan_grid(tetragonal_sum(30).view(), {}).value().applies_symmetry_last);
  EXPECT_FALSE(ports::plan_grid(tetragonal_sum(30.001).view(), {}).value().applies_symmetry_last);
}

TEST(GridPlan, InterpolatesOnlyForFractionalIndices) {
  DirectSum sum = tetragonal_sum(30);
  EXPECT_EQ(ports::plan_grid(sum.view(), {true, false}).value().window_width, 0);
  sum.indices.back()[1] += 1e-13;
  EXPECT_GT(ports::plan_grid(sum.view(), {true, false}).value().window_width, 0);
}

TEST(GridPlan, IsNoneWhereNothingScatters) {
  DirectSum sum = tetragonal_sum(30);
  for (bb_atom& atom : sum.structure.atoms) atom.occupancy = 0;
  EXPECT_FALSE(ports::plan_grid(sum.view(), {}));
}

}  // namespace
}  // namespace braggbench::test
