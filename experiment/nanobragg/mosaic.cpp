#include "experiment/nanobragg/mosaic.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/limits.hpp"

namespace braggbench {
namespace {

constexpr std::int64_t kModulus = 2147483647;

}  // namespace

ShuffledMinimalStandard::ShuffledMinimalStandard(int seed) : state_(std::max(seed, 1)) {
  for (int warm_up = 0; warm_up < 8; ++warm_up) advance();
  std::generate(table_.rbegin(), table_.rend(), [&] { return advance(); });
  last_ = table_[0];
}

std::int64_t ShuffledMinimalStandard::advance() { return state_ = 16807 * state_ % kModulus; }

double ShuffledMinimalStandard::next() {
  std::int64_t& slot = table_.at(last_ / (1 << 26));
  last_ = slot;
  slot = advance();
  return std::min(static_cast<double>(last_) * (1.0 / kModulus), 1 - 1.2e-7);
}

Matrix3d cap_rotation(ShuffledMinimalStandard& random, double largest_angle_rad, Model model) {
  const bool in_float = model != Model::cctbx;
  const auto draw = [&] {
    const double uniform = random.next();
    return 2 * (in_float ? static_cast<float>(uniform) : uniform) - 1;
  };
  const double azimuth = std::numbers::pi * draw();
  const double height = draw();
  const double depth = draw();
  const float fraction = std::pow(static_cast<float>(1 - depth * depth), 1.0F / 3);
  const double angle =
      in_float ? static_cast<float>(largest_angle_rad) * fraction : largest_angle_rad * fraction;
  const double radius = std::sqrt(1 - height * height);
  return turn_about({radius * std::sin(azimuth), radius * std::cos(azimuth), height}, angle);
}

std::vector<double> mosaic_domains(const Recipe& recipe, InputContext& context) {
  const CrystalFlags& flags = recipe.flags.crystal;
  if (!recipe.mosaic_matrices.empty()) {
    recipe.flags.warn_unused(context, {"-mosaic", "-mosaic_domains", "-mosaic_seed"},
                             "beside the case's mosaic_matrices");
    return recipe.mosaic_matrices;
  }
  std::vector<double> domains{1, 0, 0, 0, 1, 0, 0, 0, 1};
  if (flags.mosaic_spread_rad == 0) {
    recipe.flags.warn_unused(context, {"-mosaic_domains", "-mosaic_seed"}, "without -mosaic");
    return domains;
  }
  const int count = flags.mosaic_domains.value_or(10);
  limits::require(count, limits::kOrientations, "-mosaic_domains");
  if (count == 1) recipe.flags.warn_unused(context, {"-mosaic"}, "with one domain");

  ShuffledMinimalStandard random(flags.mosaic_seed);
  // nanoBragg draws a rotation for the first domain, and then puts the identity in its place.
  if (recipe.model != Model::cctbx) cap_rotation(random, flags.mosaic_spread_rad, recipe.model);
  for (int domain = 1; domain < count; ++domain) {
    const Matrix3d by_rows =
        cap_rotation(random, flags.mosaic_spread_rad, recipe.model).transpose();
    domains.insert(domains.end(), by_rows.data(), by_rows.data() + 9);
  }
  return domains;
}

}  // namespace braggbench
