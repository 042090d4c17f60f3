// How the engine goes about a problem: on a grid or not, and whole or in pieces.
#include <cstdlib>
#include <numeric>

#include <gmock/gmock.h>

#include "api/braggbench.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Routes : public testing::Test {
 protected:
  Engine engine_on(const std::string& port) {
    return Engine({.port = port,
                   .log = {.on_message = [&](const std::string& text) { told.push_back(text); }}});
  }

  Engine cramped_to(int elements) {
    setenv("CRAMPED_ELEMENTS", std::to_string(elements).c_str(), 1);
    return engine_on(installation_root() / "test-ports/cramped.so");
  }

  // Carbon atoms in two copies, and all indices from 0 up to a limit.
  static DirectSum sum_with(int atoms, int index_limit) {
    DirectSum sum;
    sum.structure.fractionalise_per_A = {1 / 150.0, 0, 0, 0, 1 / 160.0, 0, 0, 0, 1 / 170.0};
    sum.structure.species = {{{2.3, 1, 1.6, 0.9}, {20.8, 10.2, 0.6, 51.7}, 0.2, 0, 0, 6, 0}};
    for (int n = 0; n < atoms; ++n) {
      sum.structure.atoms.push_back(
          {{30 * std::sin(n), 30 * std::sin(2.7 * n), 30 * std::sin(0.31 * n)}, 1, 30, {}, 0, 0});
    }
    sum.structure.copies.push_back({{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}, {1, 2, 3}});
    for (int n = 0; n < index_limit * index_limit * index_limit; ++n) {
      const int row = n / index_limit;
      const int plane = row / index_limit;
      sum.indices.push_back({1.0 * (n % index_limit), 1.0 * (row % index_limit), 1.0 * plane});
    }
    return sum;
  }

  template <class T>
  static void expect_same(const std::vector<T>& found, const std::vector<T>& expected) {
    ASSERT_EQ(found.size(), expected.size());
    double largest = 0;
    for (const T value : expected) largest = std::max(largest, std::abs(value));
    ASSERT_GT(largest, 0);
    for (std::size_t n = 0; n < found.size(); ++n)
      ASSERT_LE(std::abs(found[n] - expected[n]), 1e-10 * std::abs(expected[n]) + 1e-13 * largest)
          << n;
  }

  std::vector<std::string> told;
};

TEST_F(Routes, ALargeSumTakesTheGridUnlessAVariantIsNamed) {
  const DirectSum large = sum_with(2500, 36);
  const auto on_grid = engine_on("openmp").structure_factors(large);
  EXPECT_THAT(told.back(), HasSubstr("using openmp:gridded for"));
  expect_same(on_grid, engine_on("openmp:tuned").structure_factors(large));
  EXPECT_THAT(told.back(), HasSubstr("using openmp:tuned for"));
  engine_on("openmp").structure_factors(sum_with(2000, 3));
  EXPECT_THAT(told.back(), HasSubstr("using openmp:tuned for"));
}

TEST_F(Routes, ASumIsCutByIndicesAtomsAndCopies) {
  for (const auto& [atoms, index_limit, room] : {std::tuple(37, 5, 30), std::tuple(3, 1, 2)}) {
    const DirectSum sum = sum_with(atoms, index_limit);
    const auto whole = engine_on("openmp").structure_factors(sum);
    expect_same(cramped_to(room).structure_factors(sum), whole);
    EXPECT_THAT(told.back(), HasSubstr("pieces"));
  }
}

TEST_F(Routes, AnImageIsCutByRowsAndTables) {
  for (const std::string more :
       {"", " -curved_det", " -detector_thick 300 -detector_abs 200 -twotheta 9"}) {
    Engine roomy = engine_on("openmp");
    Exposure exposure = roomy.exposure(
        "-cell 9 11 13 81 97 106 -default_F 40 -N 5 -detpixels 37 -pixel 1 -dispersion 2 "
        "-dispsteps 3" +
            more,
        {.background = {"water:0.001"}});
    exposure.spots->crystal.tables.assign(3, {{-3, -3, -3}, {7, 7, 7}, std::vector<double>(343)});
    for (std::size_t n = 0; n < 3; ++n) {
      std::vector<double>& amplitudes = exposure.spots->crystal.tables[n].amplitudes;
      std::iota(amplitudes.begin(), amplitudes.end(), 100.0 * static_cast<double>(n));
      exposure.spots->beam.sources.at(n).table = 2 - n;
    }
    std::vector<std::uint8_t> mask(exposure.detector.pixel_count(), 1);
    mask[1000] = 0;
    exposure.detector.mask = exposure.spots->detector.mask = exposure.background->detector.mask =
        mask;

    const Image whole = roomy.simulate(exposure, NoiseStream{3, 4});
    told.clear();
    const Image pieced = cramped_to(600).simulate(exposure, NoiseStream{3, 4});
    EXPECT_THAT(told, Contains(HasSubstr("pieces")));
    expect_same(pieced.photons, whole.photons);
    EXPECT_EQ(pieced.counts, whole.counts);
  }
}

TEST_F(Routes, APortThatFailsOnEveryPieceGivesItsFirstError) {
  EXPECT_THAT(
      [&] { cramped_to(0).structure_factors(sum_with(5000, 20)); },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("upload failed: out of memory")));
}

}  // namespace
}  // namespace braggbench::test
