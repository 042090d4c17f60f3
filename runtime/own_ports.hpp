// The ports that are built from our sources. A new one needs a row here.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace braggbench {

struct OwnPort {
  const char* name;
  const char* family;  // builds of one source share it
  bool is_gpu;         // or is made for GPUs, and can be tested on a CPU
  // Written for its processor alone. Only such a port is chosen by default, or measures ceilings.
  bool is_native;
};

// Fastest first.
inline constexpr std::array<OwnPort, 11> kOwnPorts{{{"cuda", "cuda", true, true},
                                                    {"hip", "hip", true, true},
                                                    {"kokkos-cuda", "kokkos", true, false},
                                                    {"kokkos-hip", "kokkos", true, false},
                                                    {"kokkos-sycl", "kokkos", true, false},
                                                    {"openmp-target", "openmp-target", true, false},
                                                    {"sycl", "sycl", true, false},
                                                    {"openmp", "openmp", false, true},
                                                    {"kokkos-openmp", "kokkos", false, false},
                                                    {"kokkos-threads", "kokkos", false, false},
                                                    {"kokkos-serial", "kokkos", false, false}}};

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
