#include "kernels/common/isolated_sum.hpp"

#include <cmath>

#include "api/summing.hpp"
#include "validate/child_process.hpp"
#include "validate/shared_memory.hpp"

namespace braggbench {

void lend_isolated_sum(InputContext& context) {
  context.solve_direct_sum = [](const DirectSum& sum) {
    const SharedMemory shared(sum.outputs().front().size_bytes());
    auto* factors = reinterpret_cast<std::complex<double>*>(shared.data());
    run_isolated([&] { std::ranges::copy(table_sums({.port = fastest_cpu_port()})(sum), factors); },
                 INFINITY);
    return std::vector(factors, factors + sum.indices.size());
  };
}

}  // namespace braggbench
