#include "campaign/rank_port.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

PortFacts facts_of_open_port(const PortFile& file, const PortSession& session) {
  PortFacts facts = facts_in(session.port());
  facts.file = file;
  if (!file.path.empty()) facts.library_hash = hash_of(read_file(file.path).content);
  facts.device = session.device();
  return facts;
}

}  // namespace

// A port does not say how many devices it sees. So each rank tries the one that has its own place
// on the node as number, and those that get one count the devices for those that do not.
RankPort open_rank_port(const RankPortRequest& request, const Ranks& ranks) {
  const PortRequest wanted(request.port);
  const bool shares_cores = ranks.neighbours().size() > 1 && request.threads == 0 &&
                            std::getenv("OMP_NUM_THREADS") == nullptr;
  const int threads = shares_cores ? ranks.cores() : request.threads;
  const std::vector<PortFile> files = candidate_ports(request.port);
  std::string obstacle = files.empty() ? fmt::format("the port {} is unavailable: {}", wanted.port,
                                                     wanted.explain_absence())
                                       : "";
  for (const PortFile& file : files) {
    RankPort port;
    const auto open_on = [&](int device) {
      const std::string name = files.size() == 1 && !request.port.empty() ? wanted.port : file.name;
      port.working = std::make_unique<WorkingPort>(name + ":" + wanted.variant, "simulation",
                                                   DeviceChoice{device, threads});
      port.facts = facts_of_open_port(file, port.working->session());
      port.device = device;
    };
    try {
      open_on(request.device.value_or(ranks.place_on_node()));
    } catch (const PortError& error) {
      if (error.status != Status::unavailable) throw;
      obstacle = error.what();
    }

    const std::vector<std::string> opened = ranks.exchange(port.working ? file.name : "");
    const auto has_none = [&](int rank) { return opened[rank].empty(); };
    if (std::count(opened.begin(), opened.end(), "") == ranks.count()) continue;
    if (port.working) return port;
    const std::vector<int>& neighbours = ranks.neighbours();
    const auto device_count = static_cast<int>(
        std::find_if(neighbours.begin(), neighbours.end(), has_none) - neighbours.begin());
    if (device_count == 0 || request.device) break;
    open_on(ranks.place_on_node() % device_count);
    return port;
  }
  throw PortError(Status::unavailable, obstacle);
}

}  // namespace braggbench
