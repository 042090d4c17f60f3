#include "model/reciprocal_map.hpp"

#include "reference/reciprocal_map.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldMap : HeldWithFrames<ReciprocalMap> {
  using HeldWithFrames::HeldWithFrames;
  [[nodiscard]] std::uint64_t output_count() const {
    return 2 * voxel_count(std::to_array(problem.size));
  }
};

}  // namespace

std::vector<bb_variant> reciprocal_map_variants() {
  return serial_variant<solve_each<reference::ReciprocalMap, HeldMap>>();
}

}  // namespace braggbench::reference_port_parts
