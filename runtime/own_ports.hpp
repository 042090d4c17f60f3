// The ports that are built from our sources. A new one needs a row here.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace braggbench {

struct OwnPort {
  const char* name;
  bool is_gpu;
  // Written for its processor alone. Only such a port is chosen by default, or measures ceilings.
  bool is_native;
};

// Fastest first.
inline constexpr std::array<OwnPort, 7> kOwnPorts{{{"cuda", true, true},
                                                   {"hip", true, true},
                                                   {"kokkos-cuda", true, false},
                                                   {"kokkos-hip", true, false},
                                                   {"openmp", false, true},
                                                   {"kokkos-openmp", false, false},
                                                   {"kokkos-serial", false, false}}};

// Null for any other name.
inline const OwnPort* own_port_named(std::string_view name) {
  for (const OwnPort& port : kOwnPorts) {
    if (port.name == name) return &port;
  }
  return nullptr;
}

inline std::vector<std::string> native_ports(bool on_gpu) {
  std::vector<std::string> names;
  for (const OwnPort& port : kOwnPorts) {
    if (port.is_native && port.is_gpu == on_gpu) names.emplace_back(port.name);
  }
  return names;
}

}  // namespace braggbench
