#include "datasets/random/problems.hpp"

namespace braggbench::random {

NoiseData draw_noise(Draws& draws) {
  const auto word = [&] { return draws.one_of({0U, UINT32_MAX, draws.integer(0, UINT32_MAX)}); };
  const std::uint64_t high_word = word();
  NoiseData noise{{}, {high_word << 32U | word(), word()}};

  const double least = draws.magnitude(1e-6, 1e6);
  const double most = least * draws.magnitude(1, 1e9 / least);
  const double special_chance = draws.one_of({0.0, 0.02, 0.7});
  noise.means.resize(draws.count(20000));
  for (double& mean : noise.means) {
    // At 10 the method changes, and counts stop at 2^32 - 1.
    mean = draws.chance(special_chance)
               ? draws.one_of({0.0, -0.0, -3.0, 1e-300, std::nextafter(10.0, 0.0), 10.0, 1e9,
                               2.0 * UINT32_MAX, 1e30})
               : draws.magnitude(least, most);
  }
  return noise;
}

}  // namespace braggbench::random
