// The problem of fft.h, as a value that owns its arrays.
#pragma once

#include <vector>

#include "model/fft.h"
#include "model/grids.hpp"
#include "model/problem.hpp"

namespace braggbench {

struct Fft {
  using CStruct = bb_fft;
  static constexpr std::string_view kKernel = "fft";

  std::vector<bb_voxel> voxels;
  GridSize size{};

  [[nodiscard]] bb_fft view() const {
    return {sizeof(bb_fft), {voxels.data(), nullptr}, {size[0], size[1], size[2]}};
  }
  [[nodiscard]] std::vector<OutputLayout> outputs() const {
    return {{ElementType::float64, 2 * transform_count(size)}};
  }
  [[nodiscard]] NominalWork work() const {
    return {static_cast<double>(voxel_count(size)), "voxels"};
  }
};

}  // namespace braggbench
