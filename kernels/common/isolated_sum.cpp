#include "kernels/common/isolated_sum.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "validate/child_process.hpp"
#include "validate/shared_memory.hpp"
#include "runtime/status.hpp"

namespace braggbench {

using Factors = std::vector<std::complex<double>>;

Factors sum_on_port(const WorkingPort& port, const DirectSumProblem& problem) {
  Factors factors(problem.view().index_count);
  const PortJob job(port.session(), *port.variant_for(problem.kernel()), problem);
  job.run();
  job.download(0, std::as_writable_bytes(std::span(factors)));
  if (!std::all_of(factors.begin(), factors.end(),
                   [](auto f) { return std::isfinite(std::norm(f)); })) {
    throw PortError(Status::fail, "the structure factors hold NaN or infinity");
  }
  return factors;
}

void lend_direct_sum_solver(InputContext& context, SolverChoice choice, DeviceChoice device) {
  context.solve_direct_sum = [=](const DirectSumProblem& problem) {
    const char* cpu_port = PortRequest("openmp").files().empty() ? "reference" : "openmp";
    const std::size_t size_bytes = problem.outputs().front().size_bytes();
    const SharedMemory shared(size_bytes);
    run_isolated(
        [&] {
          const WorkingPort port(choice == SolverChoice::cpu ? cpu_port : "", problem.kernel(),
                                 device);
          std::memcpy(shared.data(), sum_on_port(port, problem).data(), size_bytes);
          return Fields{};
        },
        std::numeric_limits<double>::infinity());
    const auto* first = reinterpret_cast<const std::complex<double>*>(shared.data());
    return Factors(first, first + problem.view().index_count);
  };
}

}  // namespace braggbench
