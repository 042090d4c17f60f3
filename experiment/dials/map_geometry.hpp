// The geometry of a reciprocal map: from a DIALS experiment, or for generated frames.
#pragma once

#include <cstdint>
#include <vector>

#include "experiment/dials/recording.hpp"
#include "model/reciprocal_map.hpp"

namespace braggbench {

bb_pose pose_of(const Matrix3d& cell_A, const Vector3d& beam_per_A);

// These two refuse a grid beyond the limits of reciprocal_map.h.
void require_grid_size(const GridSize& size);
void require_voxels_per_index(std::uint32_t count);
// Refuses all else that breaks a promise of that header.
void require_mappable(const FrameLayout& layout, const MapGeometry& geometry);

namespace expt {

// A map needs no widths of spots, so a list that has only been indexed will do.
std::vector<Experiment> read_experiments_to_map(const InputFile& file, InputContext& context);

// The frames of that one lattice.
Recording recording_of(const Experiment& experiment);

// What the kernel takes. Its panels are the detector's, or the tiles of those that are distorted.
struct MapInput {
  FrameLayout layout;
  FrameReader reader;
  MapGeometry geometry;
  double steps = 1;  // of the pixels, in the unit that users see
  std::optional<FrameChunks> chunks{};
};

// It refuses what require_mappable does.
MapInput map_input(const Experiment& experiment, const GridShape& shape);

// The least sizes that hold the whole detector in any orientation of the crystal, but at most
// `most`. They are multiples of 2 x `voxels_per_index`, so that the lattice's translations are
// points of the transform.
GridSize covering_size(const Experiment& experiment, std::uint32_t voxels_per_index,
                       std::uint32_t most);

}  // namespace expt
}  // namespace braggbench
