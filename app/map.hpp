// The command `map`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/grids.hpp"
#include "runtime/port_session.hpp"

namespace braggbench::app {

// Without --grid, no axis is longer.
inline constexpr std::uint32_t kMostDefaultVoxels = 256;

struct MapArguments {
  std::string expt_file;
  std::optional<std::uint32_t> lattice;  // else the first
  std::optional<GridSize> size;
  std::uint32_t voxels_per_index = GridShape().voxels_per_index;
  std::vector<std::string> outputs;
  std::string port;
  DeviceChoice device;
};

int map(const MapArguments& arguments);

}  // namespace braggbench::app
