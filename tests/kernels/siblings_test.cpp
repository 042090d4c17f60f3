// Siblings, and the problems with other work, of every small case.

#include <algorithm>
#include <map>
#include <set>

#include <gmock/gmock.h>

#include "experiment/structure/atomic_model.hpp"
#include "model/direct_sum.hpp"
#include "tests/helpers/problems.hpp"
#include "validate/cases.hpp"
#include "validate/problem_inputs.hpp"

namespace braggbench::test {
namespace {

using Names = std::set<std::string>;

// Of the arrays that hold no pointers.
Names differing_arrays(const SharedProblem& a, const SharedProblem& b) {
  const ProblemInputs before = a->inputs();
  const ProblemInputs after = b->inputs();
  EXPECT_EQ(before.size_bytes(), after.size_bytes());
  EXPECT_EQ(a->work().count, b->work().count);
  Names names;
  for (std::size_t n = 0; n < before.parts.size(); ++n) {
    const InputPart& part = before.parts[n];
    if (part.pointer_offsets.empty() && !std::ranges::equal(part.bytes, after.parts.at(n).bytes))
      names.insert(part.name);
  }
  return names;
}

SharedProblem problem_named(const std::string& name) { return build_case(find_case(name)).problem; }

TEST(Kernels, KeepTheNumbersThatSeedTheirRandomProblems) {
  const std::vector<std::string_view> first{"simulation",     "background",   "noise",
                                            "direct_sum",     "spot_finding", "integration",
                                            "reciprocal_map", "fft"};
  for (std::uint32_t n = 0; n < all_kernels().size(); ++n) EXPECT_EQ(all_kernels()[n].number, n);
  for (std::uint32_t n = 0; n < first.size(); ++n) EXPECT_EQ(kernel_named(first[n]).number, n);
}

TEST(Siblings, AreValidAndHaveOtherValuesInEveryArrayOfEveryKernel) {
  std::map<std::string, Names> arrays;
  std::map<std::string, Names> varied;
  for (const std::string_view kernel : kernel_names()) {
    for (int number = 1; number <= 30; ++number) {
      const SharedProblem problem = problem_named(fmt::format("random-{}-1-{}", kernel, number));
      const SharedProblem sibling = problem->sibling(number, kAllParts);
      EXPECT_NO_THROW(sibling->require_valid()) << kernel << number;
      varied[std::string(kernel)].merge(differing_arrays(problem, sibling));
      for (const InputPart& part : problem->inputs().parts) {
        if (part.pointer_offsets.empty()) arrays[std::string(kernel)].insert(part.name);
      }
    }
  }
  EXPECT_EQ(varied, arrays);
}

TEST(Siblings, VaryJustThePartsThatAnUpdateNames) {
  for (const auto& [name, first, second] :
       {std::tuple<const char*, Names, Names>{"square", {"panels"}, {"amplitudes"}},
        {"water-and-air", {"panels"}, {"amplitudes", "nodes_per_A"}},
        {"sum-cubic", {"atoms"}, {"indices"}}}) {
    const SharedProblem problem = problem_named(name);
    EXPECT_EQ(differing_arrays(problem, problem->sibling(1, kFirstPart)), first);
    EXPECT_EQ(differing_arrays(problem, problem->sibling(1, kSecondPart)), second);
    Names both = first;
    both.insert(second.begin(), second.end());
    EXPECT_EQ(differing_arrays(problem->sibling(1, kAllParts), problem->sibling(1, kUnnamedParts)),
              both);
  }
}

TEST(Siblings, KeepTheFeaturesByWhichAPortMayDecline) {
  const auto sum = problem_named("sum-cubic")->sibling(3, kAllParts)->as<DirectSum>();
  for (const FractionalIndex& index : sum.indices) EXPECT_EQ(index[0], std::rint(index[0]));
  for (const bb_species& species : sum.structure.species) EXPECT_EQ(species.f_prime, 0);
  const auto spots = problem_named("one-pixel")->sibling(3, kAllParts)->as<Simulation>();
  EXPECT_THAT(spots.crystal.domains, testing::ElementsAre(1, 0, 0, 0, 1, 0, 0, 0, 1));
  EXPECT_THAT(spots.beam.sources.at(0).direction, testing::ElementsAre(1, 0, 0));
  EXPECT_EQ(spots.settings.scale, 1);
}

// A gridded sum's work grows with the box round all mates.
TEST(Siblings, KeepTheirSymmetryMatesAsCloseTogether) {
  const auto volume_of = [](const SharedProblem& problem) {
    const Structure& structure = problem->as<DirectSum>().structure;
    Eigen::AlignedBox3d box;
    for (const bb_operator& symmetry : structure.symmetry) {
      const Matrix3d to_mate = matrix_of(symmetry) * fractionalising_matrix(structure);
      for (const bb_atom& atom : std::span(structure.atoms).first(500))
        box.extend(to_mate * Vector3d(atom.position_A) + Vector3d(symmetry.shift));
    }
    return box.volume();
  };
  const SharedProblem problem = problem_named("psi-few-indices");
  for (int seed = 1; seed <= 10; ++seed)
    EXPECT_NEAR(volume_of(problem->sibling(seed, kAllParts)) / volume_of(problem), 1, 0.05) << seed;
}

TEST(OtherWork, HasAtLeastTheBytesOfItsProblem) {
  for (const char* name : {"rotation", "water-and-air", "sum-cubic"}) {
    const auto whole = problem_named(name);
    double bytes = 0;
    double terms = 0;
    std::uint64_t elements = 0;
    for (const SharedProblem& problem : whole->lighter_pieces()) {
      EXPECT_NO_THROW(problem->require_valid());
      bytes += problem->inputs().size_bytes();
      terms += problem->work().count;
      elements += problem->outputs().at(0).count;
    }
    EXPECT_GE(bytes, whole->inputs().size_bytes()) << name;
    EXPECT_GE(elements, whole->outputs().at(0).count) << name;
    EXPECT_LT(terms, whole->work().count / 2) << name;
    EXPECT_EQ(whole->heavier()->work().count, kHeavierFactor * whole->work().count);
  }
}

}  // namespace
}  // namespace braggbench::test
