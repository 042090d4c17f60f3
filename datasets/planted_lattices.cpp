#include "datasets/planted_lattices.hpp"

#include <set>

#include "experiment/lattices/lattice_problem.hpp"

namespace braggbench {
namespace {

// Both as shares of the tolerance: how far off the Ewald sphere a node still gives a spot, and the
// largest error of a spot along each axis of the sphere's surface.
constexpr double kExcursion = 0.6;
constexpr double kCentroidError = 0.35;

class Planter {
 public:
  Planter(const PlantingRecipe& recipe, random::Draws& draws, double tolerance_per_A)
      : recipe_(recipe), draws_(draws), tolerance_(tolerance_per_A) {}

  Matrix3d draw_crystal() {
    const Vector3d stretches = draws_.vector(recipe_.cell_scatter).array() + 1 + recipe_.cell_error;
    return stretches.asDiagonal() * recipe_.cell_A * draws_.rotation();
  }

  // Fewer, if the lattice has too few nodes near the sphere.
  void add_spots_of(const Matrix3d& crystal_A, std::uint32_t count, std::vector<Vector3d>& spots) {
    constexpr std::uint32_t kTriesForSpot = 100;
    const Matrix3d reciprocal_per_A = crystal_A.inverse();
    std::set<std::array<double, 3>> used{{0, 0, 0}};
    for (std::uint32_t tries = 0; used.size() <= count && tries < kTriesForSpot * count; ++tries) {
      const Vector3d s0 = draw_beam();
      const Vector3d index = (crystal_A * draw_spot(s0)).array().rint();
      const Vector3d s1 = s0 + reciprocal_per_A * index;
      if (std::abs(s1.norm() - s0.norm()) > kExcursion * tolerance_) continue;
      if (!used.insert({index.x(), index.y(), index.z()}).second) continue;
      const Vector3d error = draws_.vector(kCentroidError * tolerance_);
      spots.emplace_back(s0.norm() * (s1 + error).normalized() - s0);
    }
  }

  Vector3d draw_false_spot() { return draw_spot(draw_beam()); }

 private:
  Vector3d draw_beam() {
    return turn_about(Vector3d::UnitX(), draws_.between(0, recipe_.wedge_rad)) *
           Vector3d(0, 0, -1 / recipe_.wavelength_A);
  }

  // On the Ewald sphere. Strong spots thin out towards the edge, so 1 / d is spread evenly.
  Vector3d draw_spot(const Vector3d& s0) {
    const double sine = draws_.between(0.1, 1) * recipe_.wavelength_A / (2 * recipe_.dmin_A);
    const Vector3d axis = s0.cross(draws_.direction()).normalized();
    return turn_about(axis, 2 * std::asin(sine)) * s0 - s0;
  }

  const PlantingRecipe& recipe_;
  random::Draws& draws_;
  double tolerance_;
};

}  // namespace

PlantedFrames plant_lattices(const PlantingRecipe& recipe, random::Draws& draws) {
  PlantedFrames planted{lattice_problem(recipe.cell_A, std::max(recipe.crystals[1], 1U)), {}};
  Planter planter(recipe, draws, planted.problem.tolerance_per_A);
  for (std::uint32_t frame = 0; frame < recipe.frame_count; ++frame) {
    std::vector<Matrix3d>& crystals_A = planted.truths.emplace_back();
    std::vector<Vector3d> spots;
    if (draws.chance(recipe.hit_share)) {
      crystals_A.resize(draws.integer(recipe.crystals[0], recipe.crystals[1]));
      const auto [least, most] = recipe.spots_of_crystal;
      for (Matrix3d& crystal_A : crystals_A) {
        crystal_A = planter.draw_crystal();
        planter.add_spots_of(crystal_A, draws.integer(least, most), spots);
      }
      const double all = crystals_A.empty()
                             ? draws.integer(least, most)
                             : static_cast<double>(spots.size()) / (1 - recipe.false_share);
      while (static_cast<double>(spots.size()) + 0.5 <
             std::min<double>(all, BB_MOST_SPOTS_OF_FRAME))
        spots.push_back(planter.draw_false_spot());
    }
    // So that a spot's place in the list tells nothing.
    for (std::size_t n = spots.size(); n > 1; --n)
      std::swap(spots[n - 1], spots[draws.integer(0, n - 1)]);
    add_frame(planted.problem, spots);
  }
  return planted;
}

}  // namespace braggbench
