#include "model/spot_finding.hpp"

#include "ports/common/interface/device_vector.hpp"
#include "reference/spot_finding.hpp"
#include "runtime/reference_port/held_problem.hpp"

namespace braggbench::reference_port_parts {
namespace {

struct HeldSpotFinding : HeldWithFrames<SpotFinding> {
  explicit HeldSpotFinding(bb_context& context)
      : HeldWithFrames(context), pixels(context), spots(context) {}

  [[nodiscard]] std::vector<ports::BufferRange> outputs() const {
    return {pixels.range(), spots.range()};
  }

  ports::DeviceVector<bb_strong_pixel> pixels;
  ports::DeviceVector<bb_spot> spots;
};

void solve_spot_finding(HeldSpotFinding& held) {
  const FoundSpots found = reference::find_spots(held.problem);
  std::copy(found.pixels.begin(), found.pixels.end(), held.pixels.resize(found.pixels.size()));
  std::copy(found.spots.begin(), found.spots.end(), held.spots.resize(found.spots.size()));
}

}  // namespace

std::vector<bb_variant> spot_finding_variants() { return serial_variant<solve_spot_finding>(); }

}  // namespace braggbench::reference_port_parts
