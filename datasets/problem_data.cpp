#include "datasets/problem_data.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "model/uncached_copy.hpp"

namespace braggbench {
namespace {

template <class T>
std::vector<T> copy_of(const T* first, std::uint64_t count) {
  return first == nullptr ? std::vector<T>() : std::vector<T>(first, first + count);
}

Background copy_of(const bb_background& view) {
  const bb_detector& detector = *view.detector;
  Background background{{detector, copy_of(detector.panels, detector.panel_count),
                         copy_of(detector.mask, detector.pixel_count)},
                        {*view.beam, copy_of(view.beam->sources, view.beam->source_count)},
                        {},
                        copy_of(static_cast<const double*>(view.base.host), detector.pixel_count)};
  for (const bb_scatterer& one : std::span(view.scatterers, view.scatterer_count)) {
    background.scatterers.push_back(
        {{copy_of(one.nodes_per_A, one.node_count), copy_of(one.amplitudes, one.node_count)},
         one.molecules});
  }
  return background;
}

std::vector<std::int32_t> all_pixels(const Frames& frames) {
  const bb_frames& view = frames.view();
  const std::uint64_t count = view.pixel_count * view.frame_count;
  if (view.read_frame == nullptr)
    return copy_of(static_cast<const std::int32_t*>(view.pixels.host), count);
  std::vector<std::int32_t> pixels(count);
  bb_text reason{};
  for (std::uint32_t frame = 0; frame < view.frame_count; ++frame)
    view.read_frame(view.reader, frame, &pixels[frame * view.pixel_count], &reason);
  frames.rethrow_read_error();
  return pixels;
}

FrameLayout copy_of(const bb_frames& frames) {
  return {copy_of(frames.panels, frames.panel_count), frames.frame_count, frames.is_sweep != 0};
}

SpotFindingData copy_of(const SpotFindingProblem& problem) {
  const bb_spot_finding& view = problem.view();
  const bb_frames& frames = *view.frames;
  return {copy_of(frames),
          all_pixels(problem.frames()),
          frames.read_frame != nullptr,
          {view.gain, view.background_sigmas, view.strong_sigmas, view.global_threshold,
           view.half_width, view.min_count, view.min_spot_size, view.max_spot_size}};
}

struct ProblemMaker {
  using Made = std::unique_ptr<Problem>;

  template <class Data>
  static auto take_frames(Data& data) {
    return frames_of(std::move(data.layout), std::move(data.pixels), data.is_streamed);
  }

  Made operator()(Simulation& data) const {
    return std::make_unique<SimulationProblem>(std::move(data));
  }
  Made operator()(Background& data) const {
    return std::make_unique<BackgroundProblem>(std::move(data));
  }
  Made operator()(NoiseData& data) const {
    return std::make_unique<NoiseProblem>(std::move(data.means), data.stream);
  }
  Made operator()(DirectSum& data) const {
    return std::make_unique<DirectSumProblem>(std::move(data));
  }
  Made operator()(SpotFindingData& data) const {
    return std::make_unique<SpotFindingProblem>(take_frames(data), data.criteria);
  }
  Made operator()(IntegrationData& data) const {
    return std::make_unique<IntegrationProblem>(take_frames(data.spot_finding),
                                                data.spot_finding.criteria,
                                                std::move(data.predictions), data.lattice_count);
  }
  Made operator()(ReciprocalMapData& data) const {
    return std::make_unique<ReciprocalMapProblem>(take_frames(data), std::move(data.geometry));
  }
  Made operator()(FftData& data) const {
    return std::make_unique<FftProblem>(std::move(data.voxels), data.size);
  }
};

}  // namespace

ProblemData data_of(const Problem& problem) {
  if (const auto* spots = dynamic_cast<const SimulationProblem*>(&problem))
    return spots->simulation();
  if (const auto* background = dynamic_cast<const BackgroundProblem*>(&problem))
    return copy_of(background->view());
  if (const auto* noise = dynamic_cast<const NoiseProblem*>(&problem)) {
    const bb_noise& view = noise->view();
    return NoiseData{copy_of(static_cast<const double*>(view.means.host), view.count),
                     {view.seed, view.image}};
  }
  if (const auto* sum = dynamic_cast<const DirectSumProblem*>(&problem)) return sum->sum();
  if (const auto* finding = dynamic_cast<const SpotFindingProblem*>(&problem))
    return copy_of(*finding);
  if (const auto* map = dynamic_cast<const ReciprocalMapProblem*>(&problem)) {
    const bb_frames& frames = map->frames().view();
    return ReciprocalMapData{copy_of(frames), all_pixels(map->frames()),
                             frames.read_frame != nullptr, map->geometry()};
  }
  if (const auto* fft = dynamic_cast<const FftProblem*>(&problem)) {
    const auto* voxels = static_cast<const bb_voxel*>(fft->view().voxels.host);
    return FftData{copy_of(voxels, voxel_count(fft->size())), fft->size()};
  }
  const auto& integration = dynamic_cast<const IntegrationProblem&>(problem);
  const bb_integration& view = integration.view();
  return IntegrationData{copy_of(integration.spot_finding()),
                         copy_of(view.predictions, view.prediction_count), view.lattice_count};
}

std::unique_ptr<Problem> problem_from(ProblemData data) { return std::visit(ProblemMaker(), data); }

std::shared_ptr<const Frames> frames_of(FrameLayout layout, std::vector<std::int32_t> pixels,
                                        bool is_streamed) {
  if (!is_streamed) return std::make_shared<Frames>(std::move(layout), std::move(pixels));
  return std::make_shared<Frames>(
      std::move(layout),
      FrameReader([all = std::move(pixels)](std::uint32_t frame, std::span<std::int32_t> copy) {
        copy_past_caches(all.data() + frame * copy.size(), copy);
      }));
}

}  // namespace braggbench
