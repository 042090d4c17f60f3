#include "api/renderer.hpp"

#include <utility>

#include "support/lap_timer.hpp"

namespace braggbench {
namespace {

// All that an upload needs of a problem.
class BorrowedProblem final : public Problem {
 public:
  BorrowedProblem(const char* kernel, const void* problem) : kernel_(kernel), problem_(problem) {}

  [[nodiscard]] std::string kernel() const override { return kernel_; }
  [[nodiscard]] const void* c_struct() const override { return problem_; }
  [[nodiscard]] std::vector<OutputLayout> outputs() const override { return {}; }
  [[nodiscard]] NominalWork work() const override { return {}; }

 private:
  const char* kernel_;
  const void* problem_;
};

}  // namespace

void Renderer::Step::keep_output_on_device(std::size_t size_bytes) {
  if (!on_device_ && session_.can_bind_outputs(variant_)) on_device_.emplace(session_, size_bytes);
}

void Renderer::Step::run(const void* problem, std::uint64_t unchanged_parts) {
  if (job_ && variant_.update != nullptr) {
    job_->update(0, problem, unchanged_parts);
  } else {
    job_.emplace(session_, variant_, BorrowedProblem(variant_.kernel, problem));
    if (on_device_) job_->bind_output(0, *on_device_, 0);
  }
  job_->run();
  session_.synchronize();
}

bb_input Renderer::Step::image_for(const Step& next, std::uint64_t pixel_count) {
  if (on_device_ && &next.session_ == &session_) return {nullptr, on_device_->get()};
  on_host_.resize(pixel_count);
  download(std::as_writable_bytes(std::span(on_host_)));
  return {on_host_.data(), nullptr};
}

Renderer::Renderer(const WorkingPort& port, std::uint64_t pixel_count)
    : pixel_count_(pixel_count),
      reference_("reference", "noise", {}),
      spots_(port, "simulation"),
      background_(port.variant_for("background") != nullptr ? port : reference_, "background"),
      noise_(port.variant_for("noise") != nullptr ? port : reference_, "noise") {}

void Renderer::render(std::shared_ptr<const Pulse> pulse, StageSeconds& seconds) {
  LapTimer timer;
  previous_ = std::exchange(current_, std::make_unique<Problems>());
  Problems& problems = *current_;
  problems.pulse = std::move(pulse);

  spots_.keep_output_on_device(pixel_count_ * sizeof(double));
  spots_.run(&problems.pulse->spots(), BB_PART_DETECTOR | BB_PART_STRUCTURE_FACTORS);
  seconds[Stage::spots] += timer.lap();

  Step* last = &spots_;
  if (const std::optional<bb_background>& background = problems.pulse->background()) {
    problems.background = *background;
    problems.background.base = spots_.image_for(background_, pixel_count_);
    background_.keep_output_on_device(pixel_count_ * sizeof(double));
    background_.run(&problems.background, BB_PART_DETECTOR | BB_PART_CURVES);
    last = &background_;
    seconds[Stage::background] += timer.lap();
  }

  const NoiseStream stream = problems.pulse->stream();
  problems.noise = {sizeof(bb_noise), last->image_for(noise_, pixel_count_), pixel_count_,
                    stream.seed, stream.image};
  noise_.run(&problems.noise, 0);
  seconds[Stage::noise] += timer.lap();
}

void Renderer::download_counts(std::span<std::uint32_t> counts) const {
  noise_.download(std::as_writable_bytes(counts));
}

void Renderer::download_photons(std::span<double> photons) const {
  (current_->pulse->background() ? background_ : spots_).download(std::as_writable_bytes(photons));
}

ImagePrecisions Renderer::precisions() const {
  return {spots_.precision(), background_.precision()};
}

}  // namespace braggbench
