// The steps that carry pixels into voxels.
#pragma once

#include <cstdint>

#include "model/reciprocal_map.h"
#include "ports/common/algorithms/frames/frames.hpp"
#include "ports/common/arithmetic/elementary.hpp"
#include "ports/common/arithmetic/lanes.hpp"

namespace braggbench::ports {

inline constexpr std::uint32_t kNoVoxel = UINT32_MAX;

// A bb_voxel while it is summed. Negative counts wrap round, and so add up as they should.
struct VoxelSums {
  std::uint64_t counts;
  std::uint64_t hits;
};

// A pose, as n h = matrix u + shift.
struct Projection {
  Mat3 matrix;
  Vec3 shift;

  [[nodiscard]] BB_INLINE Vec3 operator()(Vec3 u) const {
    const auto along = [u](Vec3 row, double start) {
      return start + row.x * u.x + row.y * u.y + row.z * u.z;
    };
    return {along(matrix.x, shift.x), along(matrix.y, shift.y), along(matrix.z, shift.z)};
  }
};

inline Projection projection_of(const bb_pose& pose, double voxels_per_index) {
  const Mat3 cell = as_mat3(pose.cell_A);
  const Vec3 beam = as_vec3(pose.beam_per_A);
  const double scale = voxels_per_index * length(beam);
  return {{scale * cell.x, scale * cell.y, scale * cell.z}, -voxels_per_index * (cell * beam)};
}

// The unit ray that a pixel records. With d = mu t / cos(incidence), the mean photon travels
// (1 - exp(-d) - d exp(-d)) / mu before it is absorbed.
BB_RARE Vec3 recorded_ray(const FramePanel& panel, const bb_sensor& sensor, int x, int y) {
  const auto unit = [](Vec3 v) { return inverse_sqrt(dot(v, v)) * v; };
  const Vec3 place_mm = panel.place_mm(x + 0.5, y + 0.5);
  const Vec3 u = unit(place_mm);
  if (sensor.thickness_mm == 0 || sensor.attenuation_per_mm == 0) return u;
  const Vec3 fast = unit(as_vec3(panel.fast_step_mm));
  const Vec3 slow = unit(as_vec3(panel.slow_step_mm));
  const double cosine = dot(u, unit(cross(fast, slow)));
  const double depth = sensor.attenuation_per_mm * sensor.thickness_mm / ::fabs(cosine);
  const double absorbed = -::expm1(-depth);
  const double travel_mm = (absorbed - depth * (1 - absorbed)) / sensor.attenuation_per_mm;
  return unit(place_mm - travel_mm * (dot(u, fast) * fast + dot(u, slow) * slow));
}

struct VoxelGrid {
  std::uint32_t size[3];
  VoxelSums* sums;

  // The voxel nearest to n h, or kNoVoxel. A tie goes to the even one.
  [[nodiscard]] BB_INLINE std::uint32_t voxel_at(Vec3 place) const {
    std::uint32_t voxel = 0;
    std::uint32_t outside = 0;
    const auto add_axis = [&](double coordinate, std::uint32_t count) {
      const auto j = static_cast<std::uint32_t>(split(coordinate).nearest);
      outside |= j + count / 2 < count ? 0 : kNoVoxel;
      voxel = voxel * count + smaller(j, j + count);  // unsigned, so this is j mod count
    };
    add_axis(place.x, size[0]);
    add_axis(place.y, size[1]);
    add_axis(place.z, size[2]);
    return voxel | outside;
  }

  template <class Intrinsics>
  BB_STEP void add(std::uint32_t voxel, std::int64_t counts, std::uint32_t hits) const {
    if (voxel == kNoVoxel) return;
    Intrinsics::atomic_add(sums[voxel].counts, static_cast<std::uint64_t>(counts));
    Intrinsics::atomic_add(sums[voxel].hits, hits);
  }
};

// Its pointers are the device's.
struct MapScene {
  FrameBatch batch;
  const bb_sensor* sensors;
  const Projection* projections;      // by frame
  const std::uint32_t* first_strips;  // by panel
  std::uint32_t strip_count;          // of one frame
  VoxelGrid grid;
};

// The baseline: a ray and two atomic additions for each pixel of each frame.
template <class Intrinsics>
struct MapPixel {
  static constexpr int kStripPixels = 1;

  MapScene scene;

  [[nodiscard]] std::uint64_t count() const {
    return std::uint64_t{scene.batch.count} * scene.batch.geometry.pixel_count;
  }

  BB_STEP void operator()(std::uint64_t number) const {
    const FrameGeometry& geometry = scene.batch.geometry;
    const PanelPixel pixel = geometry.locate(number % geometry.pixel_count);
    const FramePanel panel = geometry.panel(pixel.panel);
    const std::int32_t value = scene.batch.pixels[number];
    if (!panel.trusts(value)) return;
    const Projection& project =
        scene.projections[scene.batch.first + number / geometry.pixel_count];
    const Vec3 ray = recorded_ray(panel, scene.sensors[pixel.panel], pixel.x, pixel.y);
    scene.grid.add<Intrinsics>(scene.grid.voxel_at(project(ray)), value, 1);
  }
};

// Tuned: a strip of a row, with a pixel in each lane, keeps its rays for many frames. Neighbours
// that fall in one voxel are added to it together. On a GPU a strip down a column would read
// better, but is slower: the threads of a wave then add to the same voxels.
template <class Intrinsics, class Lanes>
struct MapStrip {
  static constexpr int kStripPixels = Lanes::kCount;
  static constexpr std::uint32_t kMostFrames = 64;  // for one thread

  MapScene scene;

  [[nodiscard]] std::uint64_t count() const { return std::uint64_t{turns()} * scene.strip_count; }

  BB_STEP void operator()(std::uint64_t number) const {
    const FrameBatch& batch = scene.batch;
    const PanelPixel start = locate(number % scene.strip_count);
    const FramePanel panel = batch.geometry.panel(start.panel);
    const int length = panel.width() - start.x;
    Vec3PerLane<Lanes> rays;
    UnrolledLanes<Lanes::kCount>::each([&](int lane) {
      rays.set(lane, recorded_ray(panel, scene.sensors[start.panel], start.x + lane, start.y));
    });

    const std::uint64_t turn = number / scene.strip_count;
    const std::uint32_t end = batch.first + (turn + 1) * batch.count / turns();
    for (std::uint32_t frame = batch.first + turn * batch.count / turns(); frame < end; ++frame) {
      const std::int32_t* pixels = batch.pixels_of(frame) + panel.element(start.x, start.y);
      const Projection project = scene.projections[frame];
      PerLane<Lanes, std::int32_t> values;
      PerLane<Lanes, std::uint32_t> voxels;
      UnrolledLanes<Lanes::kCount>::each(
          [&](int lane) { values[lane] = lane < length ? pixels[lane] : BB_MASKED_PIXEL; });
      Lanes::each([&](int lane) {
        voxels[lane] =
            scene.grid.voxel_at(project(rays[lane])) | (panel.trusts(values[lane]) ? 0 : kNoVoxel);
      });
      add_runs(voxels, values);
    }
  }

 private:
  [[nodiscard]] BB_INLINE std::uint32_t turns() const {
    return (scene.batch.count + kMostFrames - 1) / kMostFrames;
  }

  // A strip's first pixel.
  [[nodiscard]] BB_STEP PanelPixel locate(std::uint32_t strip) const {
    std::uint32_t panel = 0;
    for (std::uint32_t end = scene.batch.geometry.panel_count; end - panel > 1;) {
      const std::uint32_t middle = (panel + end) / 2;
      (scene.first_strips[middle] <= strip ? panel : end) = middle;
    }
    const auto within = static_cast<int>(strip - scene.first_strips[panel]);
    const int across = (scene.batch.geometry.panel(panel).width() - 1) / kStripPixels + 1;
    return {panel, within % across * kStripPixels, within / across};
  }

  BB_STEP void add_runs(const PerLane<Lanes, std::uint32_t>& voxels,
                        const PerLane<Lanes, std::int32_t>& values) const {
    std::int64_t counts = 0;
    std::uint32_t hits = 0;
    BB_UNROLL_ON_DEVICE
    for (int lane = 0; lane < Lanes::kCount; ++lane) {
      counts += values[lane];
      ++hits;
      if (lane + 1 < Lanes::kCount && voxels[lane + 1] == voxels[lane]) continue;
      scene.grid.add<Intrinsics>(voxels[lane], counts, hits);
      counts = 0;
      hits = 0;
    }
  }
};

// Turns the sums into a bb_voxel where they are. An empty voxel is all zeros either way.
struct FinishVoxel {
  VoxelSums* sums;

  BB_STEP void operator()(std::uint64_t voxel) const {
    const VoxelSums own = sums[voxel];
    if (own.hits == 0) return;
    const auto as_double = [](std::uint64_t sum) {
      return bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(sum)));
    };
    sums[voxel] = {as_double(own.counts), as_double(own.hits)};
  }
};

}  // namespace braggbench::ports
