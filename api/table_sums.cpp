#include "api/table_sums.hpp"

#include "runtime/port_library.hpp"

namespace braggbench {

SumSolver table_sums(EngineOptions options) {
  options.port = PortRequest(options.port).port;
  const OwnPort* own = own_port_named(options.port);
  if (!options.port.empty() && (own == nullptr || !own->is_native))
    options.port = fastest_cpu_port();
  return [engine = std::make_shared<Engine>(std::move(options))](const DirectSum& sum) {
    return engine->structure_factors(sum);
  };
}

}  // namespace braggbench
