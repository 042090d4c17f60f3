#include "api/renderer.hpp"

#include <algorithm>
#include <utility>

#include "support/lap_timer.hpp"

namespace braggbench {

std::span<const std::uint32_t> CountsSlot::fetch() {
  if (fetched_ == nullptr)
    fetched_ = static_cast<const std::uint32_t*>(on_device_->reader.read(on_device_->buffer));
  return {fetched_, pixel_count_};
}

Renderer::Step::Step(const WorkingPort& port, const WorkingPort& stand_in, std::string_view kernel)
    : Step(port.variant_for(kernel) != nullptr ? port : stand_in, kernel) {}

void Renderer::Step::keep_output_on_device(std::size_t size_bytes) {
  if (!on_device_ && session_.can_bind_outputs(variant_)) on_device_.emplace(session_, size_bytes);
}

void Renderer::Step::run(const void* problem, std::uint64_t unchanged_parts,
                         const PortBuffer* output) {
  if (job_ && variant_.update != nullptr) {
    job_->update(0, problem, unchanged_parts);
  } else {
    job_.emplace(session_, variant_, problem);
  }
  if (output == nullptr && on_device_) output = &*on_device_;
  if (output != nullptr) job_->bind_output(0, *output, 0);
  job_->run();
  session_.synchronize();
}

void Renderer::Step::release() {
  job_.reset();
  on_device_.reset();
}

bool Renderer::Step::has_readers() const {
  return session_.can_bind_outputs(variant_) && session_.port().create_reader != nullptr;
}

bb_input Renderer::Step::image_for(const Step& next, std::uint64_t pixel_count) {
  if (on_device_ && &next.session_ == &session_) return {nullptr, on_device_->get()};
  on_host_.resize(pixel_count);
  download(std::as_writable_bytes(std::span(on_host_)));
  return {on_host_.data(), nullptr};
}

Renderer::Renderer(const WorkingPort& port, std::uint64_t pixel_count, Note on_pieces)
    : pixel_count_(pixel_count),
      on_pieces_(std::move(on_pieces)),
      reference_("reference", Noise::kKernel, {}),
      spots_(port, reference_, Simulation::kKernel),
      background_(port, reference_, Background::kKernel),
      noise_(port, reference_, Noise::kKernel) {}

std::vector<CountsSlot> Renderer::make_slots(std::size_t count) const {
  constexpr std::size_t kMostBytesOnDevice = std::size_t{1} << 31U;
  const std::size_t size_bytes = pixel_count_ * sizeof(std::uint32_t);
  std::vector<CountsSlot> slots(count);
  try {
    for (CountsSlot& slot : slots) {
      if (noise_.has_readers() && count * size_bytes <= kMostBytesOnDevice)
        slot.on_device_ = {{noise_.session(), size_bytes}, {noise_.session(), size_bytes}};
    }
  } catch (const PortError& error) {
    if (!error.is_out_of_memory()) throw;
    for (CountsSlot& slot : slots) slot.on_device_.reset();
  }
  for (CountsSlot& slot : slots) {
    slot.pixel_count_ = pixel_count_;
    if (!slot.on_device_) slot.on_host_.resize(pixel_count_);
  }
  return slots;
}

ImageSeconds Renderer::render(ImageStages stages, CountsSlot* slot) {
  previous_ = std::exchange(current_, std::make_unique<Problems>(Problems{std::move(stages)}));
  ImageSeconds seconds;
  try {
    if (!pieced_) render_whole(slot, seconds);
  } catch (const PortError& error) {
    if (previous_) throw;
    for (Step* step : {&noise_, &background_, &spots_}) step->release();
    pieced_ = {error};
  }
  if (pieced_) {
    const int pieces = render_in_pieces(seconds);
    const PortSession& session =
        (current_->stages.spots != nullptr ? spots_ : background_).session();
    if (!previous_ && pieced_->cause)
      on_pieces_(note_on_pieces(pieces, session.port().name, *pieced_->cause));
  }
  if (slot == nullptr) return seconds;

  slot->fetched_ = nullptr;
  if (pieced_ || !slot->on_device_) {
    const LapTimer timer;
    slot->on_host_.resize(pixel_count_);
    download_counts(slot->on_host_);
    slot->fetched_ = slot->on_host_.data();
    seconds.download = timer.seconds();
  }
  return seconds;
}

void Renderer::render_whole(const CountsSlot* slot, ImageSeconds& seconds) {
  LapTimer timer;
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
    if (slot == nullptr) noise_.keep_output_on_device(pixel_count_ * sizeof(std::uint32_t));
    noise_.run(&noise, 0,
               slot != nullptr && slot->on_device_ ? &slot->on_device_->buffer : nullptr);
    seconds.noise = timer.lap();
  }
}

int Renderer::render_in_pieces(ImageSeconds& seconds) {
  LapTimer timer;
  const ImageStages& given = current_->stages;
  auto& [cause, pacing, photons, counts] = *pieced_;
  int pieces = 0;
  photons.assign(pixel_count_, 0);
  if (given.spots != nullptr)
    pieces += PieceSolver{spots_.session(), spots_.variant(), cause, pacing}.add_spots(*given.spots,
                                                                                       photons);
  seconds.spots = timer.lap();
  if (given.background != nullptr) {
    const auto* base = static_cast<const double*>(given.background->base.host);
    const std::uint8_t* mask = given.background->detector->mask;
    for (std::size_t n = 0; given.spots == nullptr && base != nullptr && n < pixel_count_; ++n)
      photons[n] = mask == nullptr || mask[n] != 0 ? base[n] : 0;
    pieces += PieceSolver{background_.session(), background_.variant(), cause}.add_background(
        *given.background, photons);
  }
  seconds.background = timer.lap();
  const int stages = int{given.spots != nullptr} + int{given.background != nullptr};
  if (cause && pieces == stages && !cause->is_out_of_memory())
    throw PortError(*cause);  // the size was not the cause
  if (!given.noise) return pieces;

  // A count depends on its element's number, so noise cannot be cut up. Every port draws the same.
  const WorkingPort on_host(fastest_cpu_port(), Noise::kKernel, {});
  const bb_noise noise{
      sizeof noise, {photons.data(), nullptr}, pixel_count_, given.noise->seed, given.noise->image};
  const PortJob job(on_host.session(), *on_host.variant_for(Noise::kKernel), &noise);
  job.run();
  counts.resize(pixel_count_);
  job.download(0, std::as_writable_bytes(std::span(counts)));
  seconds.noise = timer.lap();
  return pieces;
}

void Renderer::pace(double terms, const Log& log) {
  const Pacing pacing = pacing_for(spots_.session(), spots_.variant(), terms, log);
  if (pacing.cuts()) pieced_ = {std::nullopt, pacing};
}

std::optional<PortBuffer> Renderer::take_buffer() {
  const ImageStages& given = current_->stages;
  if (pieced_) return std::nullopt;
  return (given.noise ? noise_ : given.background != nullptr ? background_ : spots_).take_buffer();
}

void Renderer::download_counts(std::span<std::uint32_t> counts) const {
  if (pieced_) {
    std::ranges::copy(pieced_->counts, counts.begin());
  } else {
    noise_.download(std::as_writable_bytes(counts));
  }
}

void Renderer::download_photons(std::span<double> photons) const {
  if (pieced_) {
    std::ranges::copy(pieced_->photons, photons.begin());
  } else {
    (current_->stages.background != nullptr ? background_ : spots_)
        .download(std::as_writable_bytes(photons));
  }
}

ImagePrecisions Renderer::precisions() const {
  return {spots_.precision(), background_.precision()};
}

}  // namespace braggbench
