// The reciprocal map: each valid pixel is added to the voxel that its scattering vector falls in.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <Eigen/Core>

#include "model/reciprocal_map.h"
#include "reference/estimate.hpp"

namespace braggbench::reference {

class ReciprocalMap {
 public:
  // The constructor computes the whole output.
  ReciprocalMap(const bb_reciprocal_map& problem, const Rounding& rounding);

  // Of the output: a voxel's counts, and then its hits.
  Estimate operator()(std::uint64_t element) const;
  [[nodiscard]] std::vector<bb_voxel> voxels() const;

 private:
  struct Sums {
    std::int64_t counts = 0;
    std::int64_t hits = 0;
  };
  // How far the pixels on its boundary may take a voxel's sums down and up.
  struct Doubt {
    Sums down;
    Sums up;
  };

  // `place` is n h + 1/2, which a port may miss by `error`.
  void add(std::int32_t counts, const Eigen::Array3d& place, const Eigen::Array3d& error);
  [[nodiscard]] std::uint64_t number_of(const Eigen::Array3i& j) const;

  Eigen::Array3i size_;
  Eigen::Array3i first_;
  Eigen::Array3i last_;
  std::vector<Sums> sums_;
  std::unordered_map<std::uint64_t, Doubt> doubts_;
};

}  // namespace braggbench::reference
