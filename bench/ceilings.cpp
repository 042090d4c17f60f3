#include "bench/ceilings.hpp"

#include <fmt/core.h>

#include "formats/text/text_table.hpp"
#include "runtime/port_library.hpp"
#include "runtime/status.hpp"
#include "validate/child_process.hpp"

namespace braggbench {

std::optional<bb_operations> measure_ceilings(bool of_gpu, DeviceChoice device, double timeout_s) {
  for (const std::string& name : native_ports(of_gpu)) {
    for (const PortFile& file : PortRequest(name).files()) {
      try {
        const SharedMemory shared(sizeof(bb_operations));
        auto& per_second = *reinterpret_cast<bb_operations*>(shared.data());
        run_isolated(
            [&] { per_second = PortSession(PortLibrary(file).table(), device).measure_ceilings(); },
            timeout_s);
        for (const auto& [resource, amount] : kResources)  // further digits would be noise
          per_second.*amount = parse_number(fmt::format("{:.4g}", per_second.*amount)).value_or(0);
        return per_second;
      } catch (const PortError&) {
        // The times stand without a ceiling.
      }
    }
  }
  return std::nullopt;
}

std::optional<Limit> binding_limit(bb_operations work, const bb_operations& per_second,
                                   double seconds) {
  // Without a unit for special functions, each is a polynomial.
  constexpr double kMultiplyAddsOfAPolynomial = 6;
  if (per_second.special == 0) work.fp32 += kMultiplyAddsOfAPolynomial * work.special;
  std::optional<Limit> limit;
  for (const auto& [name, amount] : kResources) {
    if (per_second.*amount <= 0 || seconds <= 0) continue;
    const double fraction = work.*amount / per_second.*amount / seconds;
    if (fraction > (limit ? limit->fraction : 0)) limit = {std::string(name), fraction};
  }
  return limit;
}

}  // namespace braggbench
