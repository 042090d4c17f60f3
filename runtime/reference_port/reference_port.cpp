#include "runtime/reference_port/reference_port.hpp"

#include <algorithm>

#include "model/grids.hpp"
#include "ports/common/interface/device_vector.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/common/cpu/host_device.hpp"
#include "reference/background.hpp"
#include "reference/direct_sum.hpp"
#include "reference/fft.hpp"
#include "reference/integration.hpp"
#include "reference/noise.hpp"
#include "reference/reciprocal_map.hpp"
#include "reference/simulation.hpp"
#include "reference/spot_finding.hpp"
#include "revision.hpp"

namespace braggbench {
namespace {

using ports::SerialContext;

// The reference reads inputs from the host, which is where this port's buffers are.
void move_to_host(bb_input& input) {
  if (input.buffer != nullptr) input = {input.buffer->data(), nullptr};
}

template <class ProblemStruct>
struct HeldProblem {
  using Problem = ProblemStruct;

  explicit HeldProblem(bb_context& /*context*/) {}

  void load(const Problem& loaded, std::uint64_t /*unchanged_parts*/) {
    problem = loaded;
    if constexpr (requires { problem.base; }) move_to_host(problem.base);
    if constexpr (requires { problem.means; }) move_to_host(problem.means);
    if constexpr (requires { problem.voxels; }) move_to_host(problem.voxels);
    if constexpr (requires { problem.frames; }) {
      frames = *loaded.frames;
      move_to_host(frames.pixels);
      problem.frames = &frames;
    }
  }

  Problem problem{};
  bb_frames frames{};  // the problem's, if it has any
};

struct HeldSimulation : HeldProblem<bb_simulation> {
  using HeldProblem::HeldProblem;
  static constexpr const char* kKernel = "simulation";
  [[nodiscard]] std::uint64_t output_count() const { return problem.detector->pixel_count; }
};

struct HeldBackground : HeldProblem<bb_background> {
  using HeldProblem::HeldProblem;
  static constexpr const char* kKernel = "background";
  [[nodiscard]] std::uint64_t output_count() const { return problem.detector->pixel_count; }
};

struct HeldNoise : HeldProblem<bb_noise> {
  using HeldProblem::HeldProblem;
  static constexpr const char* kKernel = "noise";
  [[nodiscard]] std::uint64_t output_count() const { return problem.count; }
};

struct HeldDirectSum : HeldProblem<bb_direct_sum> {
  using HeldProblem::HeldProblem;
  static constexpr const char* kKernel = "direct_sum";
  [[nodiscard]] std::uint64_t output_count() const { return problem.index_count; }
};

void solve_direct_sum(SerialContext& /*context*/, HeldDirectSum& held,
                      std::complex<double>* factors) {
  const reference::DirectSum sum(held.problem, reference::kFp64);
  for (std::uint64_t index = 0; index < held.output_count(); ++index)
    factors[index] = sum.structure_factor(index).value;
}

struct HeldSpotFinding : HeldProblem<bb_spot_finding> {
  static constexpr const char* kKernel = "spot_finding";

  explicit HeldSpotFinding(bb_context& context)
      : HeldProblem(context), pixels(context), spots(context) {}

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

struct HeldIntegration {
  using Problem = bb_integration;
  static constexpr const char* kKernel = "integration";

  explicit HeldIntegration(bb_context& context) : spot_finding(context) {}

  void load(const Problem& loaded, std::uint64_t unchanged_parts) {
    spot_finding.load(*loaded.spot_finding, unchanged_parts);
    problem = loaded;
    problem.spot_finding = &spot_finding.problem;
  }

  [[nodiscard]] std::uint64_t output_count() const {
    return problem.prediction_count * (sizeof(bb_reflection) / sizeof(double));
  }

  Problem problem{};
  HeldSpotFinding spot_finding;
};

void solve_integration(SerialContext& /*context*/, HeldIntegration& held, double* table) {
  for (const auto& member : reference::integrate(held.problem, reference::kFp64))
    *table++ = member.value;
}

struct HeldReciprocalMap : HeldProblem<bb_reciprocal_map> {
  using HeldProblem::HeldProblem;
  static constexpr const char* kKernel = "reciprocal_map";
  [[nodiscard]] std::uint64_t output_count() const {
    return 2 * voxel_count(std::to_array(problem.size));
  }
};

struct HeldFft : HeldProblem<bb_fft> {
  using HeldProblem::HeldProblem;
  static constexpr const char* kKernel = "fft";
  [[nodiscard]] std::uint64_t output_count() const {
    return 2 * transform_count(std::to_array(problem.size));
  }
};

template <class Reference, class Held, class Element>
void solve(SerialContext& /*context*/, Held& held, Element* output) {
  const Reference evaluate(held.problem, reference::kFp64);
  for (std::uint64_t element = 0; element < held.output_count(); ++element) {
    output[element] = static_cast<Element>(evaluate(element).value);
  }
}

template <class Reference, class Held, class Element>
bb_variant serial_variant() {
  return ports::make_variant<solve<Reference, Held, Element>>("serial", BB_FP64);
}

}  // namespace

const bb_port* reference_port() {
  static const ports::FunctionTable table(
      {"reference", BB_CPU, kRevision, __VERSION__, ""}, ports::open_context<SerialContext>,
      {{serial_variant<reference::Simulation, HeldSimulation, double>(),
        serial_variant<reference::Background, HeldBackground, double>(),
        serial_variant<reference::Noise, HeldNoise, std::uint32_t>(),
        ports::make_variant<solve_direct_sum>("serial", BB_FP64),
        ports::make_variant<solve_spot_finding>("serial", BB_FP64),
        ports::make_variant<solve_integration>("serial", BB_FP64),
        serial_variant<reference::ReciprocalMap, HeldReciprocalMap, double>(),
        serial_variant<reference::DirectTransform, HeldFft, double>()}});
  return table.get();
}

}  // namespace braggbench
