// An uploaded reciprocal map, and the order of its steps.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ports/common/algorithms/frames/uploaded_frames.hpp"
#include "ports/common/algorithms/reciprocal_map/voxels.hpp"
#include "ports/common/interface/device.hpp"

namespace braggbench::ports {

template <class Device>
class ReciprocalMapper {
 public:
  using Problem = bb_reciprocal_map;
  static constexpr const char* kKernel = "reciprocal_map";

  explicit ReciprocalMapper(bb_context& context) : context_(context) {}

  void load(const bb_reciprocal_map& problem, std::uint64_t /*unchanged_parts*/) {
    problem_ = &problem;
    frames_.load(*problem.frames);
    inputs_.clear();
    sensors_ = inputs_.place(problem.sensors, problem.frames->panel_count);
  }

  [[nodiscard]] std::uint64_t output_count() const {
    return std::uint64_t{problem_->size[0]} * problem_->size[1] * problem_->size[2];
  }

  // Step is MapPixel or a MapStrip, and launch(step) calls it for each number under its count().
  template <class Step, class Launch>
  void run(bb_voxel* voxels, const Launch& launch) {
    auto* sums = reinterpret_cast<VoxelSums*>(voxels);
    each_short(device_, output_count(), Fill<VoxelSums>{sums, {}});
    MapScene scene = plan(Step::kStripPixels, sums);
    frames_.for_each_whole_batch([&](const FrameBatch& batch) {
      scene.batch = batch;
      launch(Step{scene});
    });
    device_.each(output_count(), FinishVoxel{sums});
  }

  template <class Step>
  void run(bb_voxel* voxels) {
    run<Step>(voxels, [&](const Step& step) { device_.each(step.count(), step); });
  }

 private:
  MapScene plan(std::uint32_t strip_pixels, VoxelSums* sums) {
    const bb_frames& frames = *problem_->frames;
    std::vector<Projection> projections(frames.frame_count);
    for (std::uint32_t frame = 0; frame < frames.frame_count; ++frame)
      projections[frame] = projection_of(problem_->poses[frame], problem_->voxels_per_index);
    std::vector<std::uint32_t> first_strips(frames.panel_count);
    std::uint32_t strip_count = 0;
    for (std::uint32_t number = 0; number < frames.panel_count; ++number) {
      const bb_frame_panel& panel = frames.panels[number];
      first_strips[number] = strip_count;
      strip_count += ((panel.fast_count - 1) / strip_pixels + 1) * panel.slow_count;
    }
    plan_.clear();
    const std::uint32_t* size = problem_->size;
    return {{},
            sensors_,
            plan_.place(std::move(projections)),
            plan_.place(std::move(first_strips)),
            strip_count,
            {{size[0], size[1], size[2]}, sums}};
  }

  bb_context& context_;
  Device device_{context_};
  const bb_reciprocal_map* problem_ = nullptr;
  UploadedFrames<Device> frames_{context_};
  DeviceArrays inputs_{context_};
  const bb_sensor* sensors_ = nullptr;
  DeviceArrays plan_{context_};
};

// A variant whose Device launches the step as it does any other.
template <class Device, class Step>
void run_reciprocal_map(bb_context& /*context*/, ReciprocalMapper<Device>& mapper,
                        bb_voxel* voxels) {
  mapper.template run<Step>(voxels);
}

}  // namespace braggbench::ports
