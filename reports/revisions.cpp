#include "reports/revisions.hpp"

#include <algorithm>

namespace braggbench {
namespace {

// Runs of uncommitted or unknown code may each have measured something else.
bool names_one_state(const std::string& revision) {
  return !revision.empty() && revision != "unknown" && !revision.ends_with("-dirty");
}

}  // namespace

std::string revision_of(const Run& run, const std::string& port) {
  const PortFacts* facts = run.port_named(port);
  if (facts == nullptr) return run.commit;
  if (!facts->revision.empty()) return facts->revision;
  return facts->library_hash.empty() || own_port_named(port) != nullptr
             ? run.commit
             : "library-" + facts->library_hash;
}

RevisionOrder::RevisionOrder(std::span<const Run> runs) : runs_(runs) {
  for (std::size_t n = 0; n < runs.size(); ++n) {
    for (const PortFacts& port : runs[n].ports) {
      if (names_one_state(port.revision)) first_runs_.try_emplace({port.name, port.revision}, n);
    }
  }
}

RevisionOrder::Place RevisionOrder::place(std::size_t run, const std::string& port) const {
  const PortFacts* facts = runs_[run].port_named(port);
  const auto first =
      facts == nullptr ? first_runs_.end() : first_runs_.find({port, facts->revision});
  return {first == first_runs_.end() ? run : first->second, run};
}

std::vector<const Run*> RevisionOrder::sorted_runs() const {
  std::vector<Place> places;
  for (std::size_t n = 0; n < runs_.size(); ++n) {
    Place newest{runs_[n].results.empty() ? n : 0, n};
    for (const Result& result : runs_[n].results) newest = std::max(newest, place(n, result.port));
    places.push_back(newest);
  }
  std::sort(places.begin(), places.end());
  std::vector<const Run*> sorted(places.size());
  for (std::size_t n = 0; n < sorted.size(); ++n) sorted[n] = &runs_[places[n].second];
  return sorted;
}

}  // namespace braggbench
