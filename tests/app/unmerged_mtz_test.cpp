// The batch headers of `integrate`'s MTZ files describe the reflections in them.
#include <gemmi/mtz.hpp>

#include "tests/app/drawn_experiment.hpp"

namespace braggbench::test {
namespace {

class UnmergedMtz : public DrawnExperiment {
 protected:
  // Rows a, b, c, from the cell and U, with Busing and Levy's B for right angles.
  static Matrix3d edges_of(const gemmi::Mtz::Batch& batch) {
    const gemmi::UnitCell cell = batch.get_cell();
    const Matrix3d u = Eigen::Map<const Eigen::Matrix3f>(&batch.floats[6]).cast<double>();
    return Vector3d(cell.a, cell.b, cell.c).asDiagonal() * u.transpose();
  }
};

TEST_F(UnmergedMtz, EachLatticeOfAStillIsABatchAndAllAreOneDataset) {
  draw_still(2);
  list["beam"][1] = list["beam"][0];
  list["beam"][1]["wavelength"] = 1.0004;
  list["experiment"][1]["beam"] = 1;
  std::map<std::array<double, 4>, NamedRow> expected;
  for (const NamedRow& row : table("--out r.mtz")) {
    if (row.is_ok()) expected[row.lattice_and_index()] = row;
  }
  gemmi::Mtz mtz = gemmi::read_mtz_file(workspace.path("r.mtz"));
  ASSERT_EQ(mtz.datasets.size(), 2U);  // with that of H, K and L
  EXPECT_NEAR(mtz.datasets[1].wavelength, 1.0002, 1e-5);
  ASSERT_EQ(mtz.batches.size(), 2U);
  for (const int lattice : {0, 1}) {
    const gemmi::Mtz::Batch& batch = mtz.batches[lattice];
    EXPECT_EQ(batch.number, lattice + 1);
    EXPECT_EQ(batch.dataset_id(), 1);
    EXPECT_FLOAT_EQ(batch.wavelength(), 1 + 0.0004 * lattice);
    EXPECT_EQ(batch.phi_start(), 0);
    EXPECT_EQ(batch.phi_end(), 0);
    EXPECT_LT((edges_of(batch) - cell_A(lattice)).norm(), 1e-5);
  }

  ASSERT_EQ(static_cast<std::size_t>(mtz.nreflections), expected.size());
  ASSERT_GT(mtz.nreflections, 5);
  mtz.switch_to_original_hkl();
  for (int n = 0; n < mtz.nreflections; ++n) {
    const auto value = [&](const char* label) { return mtz.get_column_with_label(label)[n]; };
    const NamedRow& row = expected.at({value("BATCH") - 1, value("H"), value("K"), value("L")});
    EXPECT_FLOAT_EQ(value("I"), row["corrected_intensity"]);
    EXPECT_FLOAT_EQ(value("SIGI"), std::sqrt(row["corrected_variance"]));
    EXPECT_EQ(value("FRACTIONCALC"), 1);
    EXPECT_EQ(value("ROT"), 0);
  }
}

TEST_F(UnmergedMtz, ABatchHasTheModelsOfTheMiddleOfItsFrame) {
  draw_sweep();
  const auto cell_at = [](double z) -> Matrix3d {
    return (1 + 1e-4 * z) * cell_A(0) * turn_about(Vector3d::UnitY(), 1e-4 * z);
  };
  for (int point = 0; point <= kFrames; ++point) {
    const Matrix3d transposed = cell_at(point).inverse().transpose();
    list["crystal"][0]["A_at_scan_points"].push_back(
        std::vector<double>(transposed.data(), transposed.data() + 9));
    list["beam"][0]["s0_at_scan_points"].push_back({0, 1e-5 * point, -1});
  }
  ASSERT_EQ(run("--out r.mtz").status, 0);
  const gemmi::Mtz mtz = gemmi::read_mtz_file(workspace.path("r.mtz"));
  ASSERT_EQ(mtz.batches.size(), std::size_t{kFrames});
  for (int frame = 0; frame < kFrames; ++frame) {
    EXPECT_LT((edges_of(mtz.batches[frame]) - cell_at(frame + 0.5)).norm(), 1e-5) << frame;
    EXPECT_NEAR(mtz.batches[frame].floats[84], -1e-5 * (frame + 0.5), 1e-9);  // y of the source
  }
}

}  // namespace
}  // namespace braggbench::test
