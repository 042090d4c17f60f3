// Siblings, and the problems with other work, of every small case.
#include "kernels/common/variation.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <gmock/gmock.h>

#include "datasets/other_work.hpp"
#include "validate/problem_inputs.hpp"
#include "datasets/problem_rules.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

using Names = std::set<std::string>;

// Of the arrays that hold no pointers.
Names differing_arrays(const ProblemData& first, const ProblemData& second) {
  const auto a = problem_from(first);
  const auto b = problem_from(second);
  const ProblemInputs before(*a);
  const ProblemInputs after(*b);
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

ProblemData data_named(const std::string& name) {
  return data_of(*build_case(find_case(name)).problem);
}

TEST(Siblings, AreValidAndHaveOtherValuesInEveryArrayOfEveryKernel) {
  std::map<std::string, Names> arrays;
  std::map<std::string, Names> varied;
  for (const std::string_view kernel : kKernelNames) {
    for (int number = 1; number <= 30; ++number) {
      const ProblemData data = data_named(fmt::format("random-{}-1-{}", kernel, number));
      const ProblemData sibling = sibling_of(data, number);
      EXPECT_NO_THROW(require_valid(sibling)) << kernel << number;
      varied[std::string(kernel)].merge(differing_arrays(data, sibling));
      const auto problem = problem_from(data);
      for (const InputPart& part : ProblemInputs(*problem).parts) {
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
    const ProblemData data = data_named(name);
    EXPECT_EQ(differing_arrays(data, sibling_of(data, 1, kFirstPart)), first);
    EXPECT_EQ(differing_arrays(data, sibling_of(data, 1, kSecondPart)), second);
    Names both = first;
    both.insert(second.begin(), second.end());
    EXPECT_EQ(differing_arrays(sibling_of(data, 1), sibling_of(data, 1, kUnnamedParts)), both);
  }
}

TEST(Siblings, KeepTheFeaturesByWhichAPortMayDecline) {
  const auto sum = std::get<DirectSum>(sibling_of(data_named("sum-cubic"), 3));
  for (const FractionalIndex& index : sum.indices) EXPECT_EQ(index[0], std::rint(index[0]));
  for (const bb_species& species : sum.structure.species) EXPECT_EQ(species.f_prime, 0);
  const auto spots = std::get<Simulation>(sibling_of(data_named("one-pixel"), 3));
  EXPECT_THAT(spots.crystal.domains, testing::ElementsAre(1, 0, 0, 0, 1, 0, 0, 0, 1));
  EXPECT_THAT(spots.beam.sources.at(0).direction, testing::ElementsAre(1, 0, 0));
  EXPECT_EQ(spots.settings.scale, 1);
}

TEST(OtherWork, HasAtLeastTheBytesOfItsProblem) {
  for (const char* name : {"rotation", "water-and-air", "sum-cubic"}) {
    const auto whole = problem_from(data_named(name));
    double bytes = 0;
    double terms = 0;
    std::uint64_t elements = 0;
    for (const ProblemData& piece : lighter_pieces(data_of(*whole))) {
      EXPECT_NO_THROW(require_valid(piece));
      const auto problem = problem_from(piece);
      bytes += ProblemInputs(*problem).size_bytes();
      terms += problem->work().count;
      elements += problem->outputs().at(0).count;
    }
    EXPECT_GE(bytes, ProblemInputs(*whole).size_bytes()) << name;
    EXPECT_GE(elements, whole->outputs().at(0).count) << name;
    EXPECT_LT(terms, whole->work().count / 2) << name;
    EXPECT_EQ(problem_from(heavier_problem(data_of(*whole)).value())->work().count,
              kHeavierFactor * whole->work().count);
  }
}

}  // namespace
}  // namespace braggbench::test
