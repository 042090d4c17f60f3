#include "model/background.hpp"

#include "reference/background.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldBackground : HeldWithImage<Background, &bb_background::base> {
  using HeldWithImage::HeldWithImage;
  [[nodiscard]] std::uint64_t output_count() const { return problem.detector->pixel_count; }
};

}  // namespace

std::vector<bb_variant> background_variants() {
  return serial_variant<solve_each<reference::Background, HeldBackground>>();
}

}  // namespace braggbench::reference_port_parts
