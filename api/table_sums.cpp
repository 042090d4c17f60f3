#include "api/table_sums.hpp"

#include "runtime/port_library.hpp"

namespace braggbench {

void lend_table_sums(const EngineOptions& options, InputContext& context) {
  EngineOptions for_tables = options;
  for_tables.port = PortRequest(options.port).port;
  const OwnPort* own = own_port_named(for_tables.port);
  if (!for_tables.port.empty() && (own == nullptr || !own->is_native))
    for_tables.port = fastest_cpu_port();
  context.solve_direct_sum = [engine = std::make_shared<Engine>(for_tables)](const DirectSum& sum) {
    return engine->structure_factors(sum);
  };
}

}  // namespace braggbench
