// The rules by which lattices are judged, on a crystal that is built by hand.
#include "reference/indexing.hpp"

#include <gmock/gmock.h>

#include "experiment/lattices/lattice_problem.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::Optional;

class IndexingRules : public testing::Test {
 protected:
  IndexingRules() {
    std::vector<Vector3d> spots;
    for (const Matrix3d& crystal_A : {first_A, second_A}) {
      for (int n = 1; n <= 60; ++n)
        spots.emplace_back(crystal_A.inverse() * Vector3d(n % 11 - 5, n % 13 - 6, n % 17 - 7));
    }
    add_frame(problem, spots);
  }

  [[nodiscard]] std::optional<std::string> flaw_of(const std::vector<Matrix3d>& lattices_A) const {
    std::vector<CellAxes> answer(problem.max_lattices);
    std::ranges::transform(lattices_A, answer.begin(), axes_of);
    const auto view = problem.view();
    return reference::Indexing(view).flaw_of(
        0, {reinterpret_cast<double*>(answer.data()), 9 * answer.size()});
  }

  Matrix3d cell_A = Vector3d(30, 40, 50).asDiagonal();
  Matrix3d first_A = cell_A * turn_xyz({0.3, 0.5, 0.7});
  Matrix3d second_A = cell_A * turn_xyz({1.3, 0.1, 2.2});
  Indexing problem = lattice_problem(cell_A, 3);
};

TEST_F(IndexingRules, AllowAnyBasisAndAnyOrder) {
  const Matrix3d change = (Matrix3d() << 7, 2, 0, 3, 1, 0, -4, 5, -1).finished();
  EXPECT_EQ(flaw_of({first_A, second_A}), std::nullopt);
  EXPECT_EQ(flaw_of({change * second_A, Matrix3d::Zero(), -first_A}), std::nullopt);
}

TEST_F(IndexingRules, RefuseALatticeThatIsFinerOrCoarser) {
  EXPECT_THAT(flaw_of({first_A, Vector3d(1, 2, 1).asDiagonal() * second_A}),
              Optional(HasSubstr("200% of its volume")));
  EXPECT_THAT(flaw_of({first_A, Vector3d(0.5, 2, 1).asDiagonal() * second_A}),
              Optional(HasSubstr("lattice 1 is not that of the cell")));
}

TEST_F(IndexingRules, RefuseOneThatIsInventedRepeatedOrMissed) {
  EXPECT_THAT(flaw_of({first_A, second_A, cell_A}), Optional(HasSubstr("lattice 2 is invented")));
  EXPECT_THAT(flaw_of({first_A, second_A, first_A}), Optional(HasSubstr("repeats another")));
  EXPECT_THAT(flaw_of({second_A}), Optional(HasSubstr("it misses a lattice")));
  EXPECT_THAT(flaw_of({}), Optional(HasSubstr("it misses a lattice")));
  problem.max_lattices = 1;
  EXPECT_EQ(flaw_of({second_A}), std::nullopt);
}

TEST_F(IndexingRules, RefuseOneThatIsNotFitted) {
  EXPECT_EQ(flaw_of({first_A, 1.004 * second_A}), std::nullopt);
  EXPECT_THAT(flaw_of({first_A, 1.014 * second_A}), Optional(HasSubstr("not fitted")));
}

TEST(IndexingEvidence, IsChernoffsBound) {
  EXPECT_NEAR(reference::evidence(10, 10, 0.01), 10 * std::log(100), 1e-12);
  EXPECT_NEAR(reference::evidence(5, 10, 0.1), 5 * std::log(5) + 5 * std::log(5.0 / 9), 1e-12);
  EXPECT_EQ(reference::evidence(1, 10, 0.1), 0);
}

}  // namespace
}  // namespace braggbench::test
