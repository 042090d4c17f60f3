// `sfcalc` against cctbx's and a long-double program's structure factors of deposited models.
#include <cmath>
#include <complex>
#include <numbers>
#include <span>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "experiment/structure/direct_sum_recipe.hpp"
#include "tests/conformance/on_port_with_data.hpp"
#include "tests/helpers/factor_tables.hpp"

namespace braggbench::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIons =
    "O1- 4.1916 1.63969 1.52673 -20.307 12.8573 4.17236 47.0179 -0.01404 21.9412\n"
    "Ca2+ 15.6348 7.9518 8.4372 0.8537 -0.0074 0.6089 10.3116 25.9905 -14.875\n";

// The displacement factors of an atom's mates, which see the index as the vectors `turned_per_A`.
double sum_of_displacements(const bb_atom& atom, std::span<const Vector3d> turned_per_A,
                            double s2) {
  if (atom.anisotropic == 0)
    return static_cast<double>(turned_per_A.size()) * std::exp(-atom.b_A2 * s2);
  const double* u = atom.u_A2;
  double sum = 0;
  for (const Vector3d& g : turned_per_A) {
    const double x = g.x(), y = g.y(), z = g.z();
    const double g_u_g = u[0] * x * x + u[1] * y * y + u[2] * z * z +
                         2 * (u[3] * x * y + u[4] * x * z + u[5] * y * z);
    sum += std::exp(-2 * std::numbers::pi * std::numbers::pi * g_u_g);
  }
  return sum;
}

// S, the sum of the moduli of one cell's terms.
double sum_of_moduli(const Structure& structure, const FractionalIndex& index) {
  const Matrix3d fractionalise = fractionalising_matrix(structure);
  const double s2 = (fractionalise.transpose() * to_vector(index)).squaredNorm() / 4;
  std::vector<Vector3d> turned_per_A;
  for (const bb_operator& symmetry : structure.symmetry) {
    for (const bb_operator& copy : structure.copies) {
      const Matrix3d turn = matrix_of(symmetry) * fractionalise * matrix_of(copy);
      turned_per_A.emplace_back(turn.transpose() * to_vector(index));
    }
  }
  std::vector<double> moduli;
  for (const bb_species& species : structure.species) {
    double f = species.c;
    for (int n = 0; n < 4; ++n) f += species.a[n] * std::exp(-species.b_A2[n] * s2);
    moduli.push_back(std::abs(f));
  }
  double sum = 0;
  for (const bb_atom& atom : structure.atoms)
    sum += atom.occupancy * moduli[atom.species] * sum_of_displacements(atom, turned_per_A, s2);
  return sum;
}

struct Variation {
  std::string options;
  double cells = 1;
};

Variation variation_of(const fs::path& golden) {
  const std::string kind = golden.stem().extension();
  if (kind == ".anomalous")
    return {"--anomalous Yb:-18.5:10.5 --anomalous S:0.25:0.5 --anomalous Cl:0.3125:0.625"};
  if (kind == ".ions") return {"--ions ions.txt"};
  if (kind == ".frac-cell-packed") return {"--pack"};
  if (kind == ".frac-block") return {"--block 10,12,14", 1680};
  if (kind == ".frac-displaced") return {"--cells cells.tsv", 24};
  return {};
}

class GoldenFactors : public OnPortWithAllData {
 protected:
  // The golden files hold float coefficients, and `mixed` has float terms.
  static void expect_match(const fs::path& model, const fs::path& golden) {
    SCOPED_TRACE(model.filename().string() + " " + golden.filename().string());
    const double share_of_moduli = GetParam().ends_with("mixed") ? 1e-5 : 3e-7;
    const Workspace workspace;
    workspace.write("ions.txt", kIons);
    workspace.link("cells.tsv", golden.parent_path() / "displaced-cells.tsv");
    const Variation variation = variation_of(golden);
    const Outcome outcome = workspace.run(
        fmt::format("sfcalc --port {} --out F.tsv {} --indices", GetParam(), variation.options),
        {golden, model});
    ASSERT_EQ(outcome.status, 0) << outcome;

    InputContext context;
    Structure structure = read_model(read_file(model), "", context).structure;
    assign_form_factors({}, structure, context);
    const std::vector<FactorRow> expected = read_factor_table(golden);
    const std::vector<FactorRow> found = read_factor_table(workspace.path("F.tsv"));
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t n = 0; n < found.size(); ++n) {
      ASSERT_EQ(found[n].index, expected[n].index);
      const double moduli = variation.cells * sum_of_moduli(structure, found[n].index);
      ASSERT_LE(std::abs(found[n].factor - expected[n].factor), share_of_moduli * moduli)
          << "row " << n;
    }
  }
};

TEST_P(GoldenFactors, MatchForEveryModel) {
  int compared = 0;
  for (const fs::path& golden :
       fs::directory_iterator(conformance_folder() / "structure-factors")) {
    for (const fs::path& model :
         fs::directory_iterator(folder_named_by("BRAGGBENCH_DATA") / "models")) {
      if (golden.extension() != ".tsv" ||
          !model.filename().string().starts_with(golden.filename().string().substr(0, 5)))
        continue;
      expect_match(model, golden);
      ++compared;
    }
  }
  EXPECT_EQ(compared, 26);
}

INSTANTIATE_TEST_SUITE_P(Ports, GoldenFactors,
                         testing::Values("reference", "openmp:tuned", "openmp:mixed", "cuda:tuned",
                                         "cuda:mixed"),
                         port_label);

}  // namespace
}  // namespace braggbench::test
