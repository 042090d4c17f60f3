#include "api/renderer.hpp"

#include <utility>

#include "support/lap_timer.hpp"

namespace braggbench {

Renderer::Step::Step(const WorkingPort& port, const WorkingPort& stand_in, std::string_view kernel)
    : Step(port.variant_for(kernel) != nullptr ? port : stand_in, kernel) {}

void Renderer::Step::keep_output_on_device(std::size_t size_bytes) {
  if (!on_device_ && session_.can_bind_outputs(variant_)) on_device_.emplace(session_, size_bytes);
}

void Renderer::Step::run(const void* problem, std::uint64_t unchanged_parts) {
  if (job_ && variant_.update != nullptr) {
    job_->update(0, problem, unchanged_parts);
  } else {
    job_.emplace(session_, variant_, problem);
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
      reference_("reference", Noise::kKernel, {}),
      spots_(port, reference_, Simulation::kKernel),
      background_(port, reference_, Background::kKernel),
      noise_(port, reference_, Noise::kKernel) {}

ImageSeconds Renderer::render(ImageStages stages) {
  LapTimer timer;
  ImageSeconds seconds;
  previous_ = std::exchange(current_, std::make_unique<Problems>(Problems{std::move(stages)}));
  auto& [given, background, noise] = *current_;

  if (given.spots != nullptr) {
    spots_.keep_output_on_device(pixel_count_ * sizeof(double));
    spots_.run(given.spots, BB_PART_DETECTOR | BB_PART_STRUCTURE_FACTORS);
    seconds.spots = timer.lap();
  }
  if (given.background != nullptr) {
    background = *given.background;
    if (given.spots != nullptr) background.base = spots_.image_for(background_, pixel_count_);
    background_.keep_output_on_device(pixel_count_ * sizeof(double));
    background_.run(&background, BB_PART_DETECTOR | BB_PART_CURVES);
    seconds.background = timer.lap();
  }
  if (given.noise) {
    Step& last = given.background != nullptr ? background_ : spots_;
    noise = {sizeof noise, last.image_for(noise_, pixel_count_), pixel_count_, given.noise->seed,
             given.noise->image};
    noise_.run(&noise, 0);
    seconds.noise = timer.lap();
  }
  return seconds;
}

void Renderer::download_counts(std::span<std::uint32_t> counts) const {
  noise_.download(std::as_writable_bytes(counts));
}

void Renderer::download_photons(std::span<double> photons) const {
  (current_->stages.background != nullptr ? background_ : spots_)
      .download(std::as_writable_bytes(photons));
}

ImagePrecisions Renderer::precisions() const {
  return {spots_.precision(), background_.precision()};
}

}  // namespace braggbench
