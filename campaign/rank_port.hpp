// The port of one rank, on the GPU that falls to it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "campaign/ranks.hpp"
#include "runtime/working_port.hpp"
#include "validate/port_probe.hpp"

namespace braggbench {

struct RankPort {
  std::unique_ptr<WorkingPort> working;
  PortFacts facts;
  int device = 0;
};

struct RankPortRequest {
  std::string port;           // NAME_OR_PATH[:VARIANT], or empty for the fastest available
  std::optional<int> device;  // else the ranks of a node take the GPUs that they see in turn
  int threads = 0;            // else the ranks of a node share its cores
};

// Every rank calls it.
RankPort open_rank_port(const RankPortRequest& request, const Ranks& ranks);

}  // namespace braggbench
