#include "model/noise.hpp"

#include "reference/noise.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldNoise : HeldWithImage<Noise, &bb_noise::means> {
  using HeldWithImage::HeldWithImage;
  [[nodiscard]] std::uint64_t output_count() const { return problem.count; }
};

}  // namespace

std::vector<bb_variant> noise_variants() {
  return serial_variant<solve_each<reference::Noise, HeldNoise, std::uint32_t>>();
}

}  // namespace braggbench::reference_port_parts
