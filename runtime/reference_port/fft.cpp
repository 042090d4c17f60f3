#include "model/fft.hpp"

#include "reference/fft.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldFft : HeldWithImage<Fft, &bb_fft::voxels> {
  using HeldWithImage::HeldWithImage;
  [[nodiscard]] std::uint64_t output_count() const {
    return 2 * transform_count(std::to_array(problem.size));
  }
};

}  // namespace

std::vector<bb_variant> fft_variants() {
  return serial_variant<solve_each<reference::DirectTransform, HeldFft>>();
}

}  // namespace braggbench::reference_port_parts
