// The most that a processor can do, and which of those limits binds a piece of work.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/port_session.hpp"

namespace braggbench {

struct Resource {
  std::string_view name;
  double bb_operations::*amount;
};

inline constexpr std::array<Resource, 5> kResources{{{"fp32", &bb_operations::fp32},
                                                     {"fp64", &bb_operations::fp64},
                                                     {"special", &bb_operations::special},
                                                     {"memory", &bb_operations::memory_bytes},
                                                     {"link", &bb_operations::link_bytes}}};

// By one of our ports, in a child process; nothing if none of them runs on that processor.
std::optional<bb_operations> measure_ceilings(bool of_gpu, DeviceChoice device, double timeout_s);

struct Limit {
  std::string resource;  // the one that the work needs for longest
  double fraction = 0;   // that time, as a share of the time taken
};

std::optional<Limit> binding_limit(bb_operations work, const bb_operations& per_second,
                                   double seconds);

}  // namespace braggbench
