// The reciprocal map with a thread for each pixel, and its faults.
#include <algorithm>
#include <array>
#include <cmath>

#include "model/grids.hpp"
#include "ports/common/algorithms/frames/frame_ring.hpp"
#include "ports/common/algorithms/reciprocal_map/voxels.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

struct MapPlan {
  using Problem = bb_reciprocal_map;
  using Element = bb_voxel;
  static constexpr const char* kKernel = "reciprocal_map";

  explicit MapPlan(const bb_reciprocal_map& given)
      : problem(given),
        panels(given.frames->panels, given.frames->panels + given.frames->panel_count),
        sensors(given.sensors, given.sensors + panels.size()),
        poses(given.poses, given.poses + given.frames->frame_count) {}

  [[nodiscard]] std::uint64_t output_count() const {
    return voxel_count(std::to_array(problem.size));
  }

  void run(Context& context, bb_voxel* voxels) const {
    std::vector<double>& sums = context.scratch;  // counts and hits
    if (clears_grid) sums.clear();
    sums.resize(2 * output_count());
    for (std::uint32_t frame = 0; frame < poses.size(); ++frame) add_frame(frame, sums);
    for (std::uint64_t voxel = 0; voxel < output_count(); ++voxel)
      voxels[voxel] = {finish(sums[2 * voxel]), sums[2 * voxel + 1]};
  }

  void add_frame(std::uint32_t frame, std::vector<double>& sums) const {
    const bb_frames& frames = *problem.frames;
    const auto pixel_count = static_cast<std::uint32_t>(frames.pixel_count);
    std::vector<std::int32_t> pixels(pixel_count);
    if (frames.read_frame != nullptr) {
      read_frame(frames, frame, pixels.data());
    } else {
      const auto* all = static_cast<const std::int32_t*>(
          frames.pixels.buffer != nullptr ? frames.pixels.buffer->data() : frames.pixels.host);
      std::copy_n(all + frame * frames.pixel_count, pixel_count, pixels.data());
    }

    const FrameGeometry geometry{panels.data(), frames.panel_count, pixel_count, false};
    const Projection project = projection_of(poses[frame], problem.voxels_per_index);
    std::vector<std::uint32_t> written_by_wave;
    grid.launch(pixel_count, [&](std::uint64_t element) {
      if (element % kWaveLanes == 0) written_by_wave.clear();
      const PanelPixel pixel = geometry.locate(element);
      const FramePanel panel = geometry.panel(pixel.panel);
      if (!panel.trusts(pixels[element])) return;
      const std::uint32_t voxel =
          voxel_at(project(recorded_ray(panel, sensors[pixel.panel], pixel.x, pixel.y)));
      if (voxel == kNoVoxel) return;
      // Lanes that add to one voxel without an atomic all read the same old value.
      if (!is_atomic && std::count(written_by_wave.begin(), written_by_wave.end(), voxel) > 0)
        return;
      written_by_wave.push_back(voxel);
      sums[2 * voxel] += pixels[element];
      ++sums[2 * voxel + 1];
    });
  }

  [[nodiscard]] std::uint32_t voxel_at(Vec3 place) const {
    std::uint32_t voxel = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto size = static_cast<std::int64_t>(problem.size[axis]);
      const auto j =
          static_cast<std::int64_t>(nearest(std::array{place.x, place.y, place.z}[axis]));
      if (!keeps(j, size)) return kNoVoxel;
      voxel = voxel * size + store_at(j, size);
    }
    return voxel;
  }

  bb_reciprocal_map problem;
  std::vector<bb_frame_panel> panels;
  std::vector<bb_sensor> sensors;
  std::vector<bb_pose> poses;
  Grid grid;
  bool clears_grid = true;
  bool is_atomic = true;
  double (*nearest)(double place) = [](double place) { return std::floor(place + 0.5); };
  bool (*keeps)(std::int64_t j, std::int64_t size) = [](std::int64_t j, std::int64_t size) {
    return -size <= 2 * j && 2 * j < size;
  };
  std::int64_t (*store_at)(std::int64_t j, std::int64_t size) =
      [](std::int64_t j, std::int64_t size) { return (j + size) % size; };
  double (*finish)(double counts) = [](double counts) { return counts; };
};

constexpr Injection<MapPlan> kMapFaults[] = {
    {{"scatter-without-atomics", "map-still", "Lanes that add to one voxel overwrite each other"},
     [](MapPlan& plan) { plan.is_atomic = false; }},
    {{"grid-not-cleared", "map-still", "A run adds to what the last one left"},
     [](MapPlan& plan) { plan.clears_grid = false; }},
    {{"last-pixels-unmapped", "map-still", "The last block, which is not full, is not launched"},
     [](MapPlan& plan) { plan.grid.blocks_for = full_blocks_only; }},
    {{"voxel-by-truncation", "map-still", "A cast to int rounds negative indices the wrong way"},
     [](MapPlan& plan) { plan.nearest = [](double place) { return std::trunc(place + 0.5); }; }},
    {{"upper-face-kept", "map-sweep", "Voxel G/2 is kept, and wraps onto voxel -G/2"},
     [](MapPlan& plan) {
       plan.keeps = [](std::int64_t j, std::int64_t size) { return 2 * std::abs(j) <= size; };
     }},
    {{"grid-centred", "map-still", "The origin is stored in the middle, not first"},
     [](MapPlan& plan) {
       plan.store_at = [](std::int64_t j, std::int64_t size) { return j + size / 2; };
     }},
    {{"parallax-ignored", "map-sweep", "The ray goes through the pixel's centre on the surface"},
     [](MapPlan& plan) { plan.sensors.assign(plan.sensors.size(), {}); }},
    {{"first-wavelength-for-all", "map-streamed-stills", "Each still has the first one's beam"},
     [](MapPlan& plan) {
       const bb_pose first = plan.poses.front();
       for (bb_pose& pose : plan.poses) std::copy_n(first.beam_per_A, 3, pose.beam_per_A);
     }},
    {{"overloads-mapped", "map-sweep", "Pixels above the trusted range are added"},
     [](MapPlan& plan) {
       for (bb_frame_panel& panel : plan.panels) panel.most_trusted = INT32_MAX;
     }},
    {{"voxel-counts-in-32-bits", "map-huge-counts", "A voxel's counts wrap round at 2^31"},
     [](MapPlan& plan) {
       plan.finish = [](double counts) { return std::remainder(counts, 0x1p32); };
     }},
    {{"fp32-voxel-index", "map-near-boundaries", "The index is rounded to fp32", Precision::mixed},
     [](MapPlan& plan) {
       plan.nearest = [](double place) { return std::floor(in_fp32(place) + 0.5); };
     }},
};

}  // namespace

void reciprocal_map_faults(Catalogue& catalogue) {
  catalogue.add<MapPlan, kMapFaults>({.small = "map-still",
                                      .past_65536 = "map-past-65536",
                                      .past_a_million = "map-million",
                                      .timed = "map-past-65536",
                                      .streamed = "map-streamed-stills"});
}

}  // namespace braggbench::ports::faults
