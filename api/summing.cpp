#include "api/summing.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "api/logging.hpp"
#include "api/pieces.hpp"
#include "experiment/rules.hpp"
#include "ports/common/algorithms/gridded_sum/plan.hpp"
#include "support/host_memory.hpp"

namespace braggbench {
namespace {

using Factors = std::vector<std::complex<double>>;

bool is_grid_faster(const bb_direct_sum& sum, bool is_on_gpu) {
  // A GPU sums this many terms while the vendor's FFT library loads and makes a plan.
  const double start_terms = is_on_gpu ? 2.5e11 : 1e7;
  // The plan's unit is a term of six paired mates. Most take longer, and anisotropic ones twice
  // that.
  const auto anisotropic = std::count_if(sum.atoms, sum.atoms + sum.atom_count,
                                         [](const bb_atom& atom) { return atom.anisotropic != 0; });
  const double direct_terms = 1.8 * (1 + static_cast<double>(anisotropic) / sum.atom_count) *
                              ports::terms_of(sum) * static_cast<double>(sum.index_count);
  if (direct_terms < start_terms) return false;
  const std::optional<ports::GridPlan> plan = ports::plan_grid(sum, {false, is_on_gpu});
  return plan && start_terms + plan->cost_terms < direct_terms &&
         (is_on_gpu || !memory_shortage(plan->memory_bytes()));
}

class Summation {
 public:
  Summation(const WorkingPort& port, const DirectSum& sum, const Log& log, std::string subject)
      : port_(port), view_(sum.view()), log_(log), subject_(std::move(subject)) {}

  Factors run() {
    if (!try_grid()) solve_whole_or_in_pieces(*port_.variant_for(DirectSum::kKernel));
    return std::move(factors_);
  }

 private:
  void tell_route(const bb_variant& variant) const {
    tell(log_,
         fmt::format("using {}:{} for {}", port_.session().port().name, variant.name, subject_));
  }

  void solve(const bb_variant& variant) {
    const PortJob job(port_.session(), variant, &view_);
    tell_route(variant);
    job.run();
    job.download(0, std::as_writable_bytes(std::span(factors_)));
  }

  // The port may lack its FFT library, or the memory for the grid.
  bool try_grid() {
    const bb_variant* gridded = port_.unless_named(DirectSum::kKernel, "gridded");
    if (gridded == nullptr || gridded->precision != BB_FP64 ||
        !is_grid_faster(view_, port_.session().port().processor == BB_GPU)) {
      return false;
    }
    try {
      solve(*gridded);
      return true;
    } catch (const PortError& error) {
      if (error.status != Status::unsupported && !error.is_out_of_memory()) throw;
      tell(log_, fmt::format("a grid would be faster, but {}", error.what()));
      return false;
    }
  }

  void solve_whole_or_in_pieces(const bb_variant& variant) {
    // Each piece would need a grid as large as the whole's.
    const bool is_gridded = std::string_view(variant.name).starts_with("gridded");
    const double terms = ports::terms_of(view_) * static_cast<double>(view_.index_count);
    if (const Pacing pacing = pacing_for(port_.session(), variant, terms, log_);
        pacing.cuts() && !is_gridded) {
      tell_route(variant);
      PieceSolver{port_.session(), variant, {}, pacing}.add_factors(view_, factors_);
      return;
    }
    try {
      solve(variant);
    } catch (const PortError& error) {
      if (error.status == Status::unsupported && is_gridded) throw;
      std::ranges::fill(factors_, 0);
      const int pieces = PieceSolver{port_.session(), variant, error}.add_factors(view_, factors_);
      if (pieces == 1) throw;  // the size was not the cause
      tell(log_, note_on_pieces(pieces, port_.name_for(DirectSum::kKernel), error));
    }
  }

  const WorkingPort& port_;
  bb_direct_sum view_;
  const Log& log_;
  std::string subject_;
  Factors factors_ = Factors(view_.index_count);
};

Factors checked_sum(const WorkingPort& port, const DirectSum& sum, const Log& log,
                    std::string subject) {
  require_valid(sum);
  Factors factors = Summation(port, sum, log, std::move(subject)).run();
  if (!std::ranges::all_of(factors, [](auto f) { return std::isfinite(std::norm(f)); }))
    throw PortError(Status::fail, "the structure factors hold NaN or infinity");
  return factors;
}

}  // namespace

Factors sum_on_port(const WorkingPort& port, const DirectSum& sum, const Log& log) {
  const Structure& structure = sum.structure;
  return checked_sum(
      port, sum, log,
      fmt::format("{} indices and {} atoms x {} copies x {} operators", sum.indices.size(),
                  structure.atoms.size(), structure.copies.size(), structure.symmetry.size()));
}

SumSolver table_sums(EngineOptions options) {
  options.port = PortRequest(options.port).port;
  const OwnPort* own = own_port_named(options.port);
  if (!options.port.empty() && (own == nullptr || !own->is_native))
    options.port = fastest_cpu_port();
  // A model takes a sum for each element too, which need not repeat a message.
  const Log log{[told = std::make_shared<std::set<std::string>>(),
                 all = options.log](const std::string& message) {
                  if (told->insert(message).second) tell(all, message);
                },
                options.log.is_cancelled, options.log.on_progress};
  return
      [options, log, port = std::make_shared<std::optional<WorkingPort>>()](const DirectSum& sum) {
        stop_if_cancelled(options.log);
        if (!*port)
          port->emplace(options.port, DirectSum::kKernel,
                        DeviceChoice{options.device, options.threads});
        return checked_sum(**port, sum, log, "structure factors");
      };
}

}  // namespace braggbench
