#include "api/image_pipeline.hpp"

#include <deque>
#include <span>

namespace braggbench {
namespace {

// An image is where the stage that made it left it, until the host needs it.
class Pipeline {
 public:
  Pipeline(const WorkingPort& port, std::uint64_t pixel_count)
      : port_(port), reference_("reference", "noise", {}), pixel_count_(pixel_count) {}

  // The last image, as the input of a stage of `kernel`.
  bb_input image_for(std::string_view kernel) {
    if (image_on_device_ && &port_for(kernel) == &port_) return {nullptr, buffers_.back().get()};
    return {image_on_host().data(), nullptr};
  }

  void make_image(const Problem& problem) {
    const WorkingPort& port = port_for(problem.kernel());
    const bb_variant& variant = *port.variant_for(problem.kernel());
    const PortJob& job = image_jobs_.emplace_back(port.session(), variant, problem);
    image_on_device_ = &port == &port_ && port.session().can_bind_outputs(variant);
    if (image_on_device_)
      job.bind_output(0, buffers_.emplace_back(port.session(), pixel_count_ * sizeof(double)), 0);
    job.run();
    host_images_.emplace_back();
  }

  std::vector<double>& image_on_host() {
    std::vector<double>& image = host_images_.back();
    if (image.empty()) {
      image.resize(pixel_count_);
      image_jobs_.back().download(0, std::as_writable_bytes(std::span(image)));
    }
    return image;
  }

  std::vector<std::uint32_t> draw_counts(NoiseStream stream) {
    const NoiseProblem problem(image_for("noise"), pixel_count_, stream);
    const WorkingPort& port = port_for("noise");
    const PortJob job(port.session(), *port.variant_for("noise"), problem);
    job.run();
    std::vector<std::uint32_t> counts(pixel_count_);
    job.download(0, std::as_writable_bytes(std::span(counts)));
    return counts;
  }

 private:
  [[nodiscard]] const WorkingPort& port_for(std::string_view kernel) const {
    return port_.variant_for(kernel) != nullptr ? port_ : reference_;
  }

  const WorkingPort& port_;
  WorkingPort reference_;
  std::uint64_t pixel_count_;
  std::deque<std::vector<double>> host_images_;
  std::deque<PortBuffer> buffers_;
  std::deque<PortJob> image_jobs_;  // released before what they read and write
  bool image_on_device_ = false;
};

}  // namespace

RenderedImage render_image(const WorkingPort& port, const ImageStages& stages) {
  const Problem* first =
      stages.spots != nullptr ? static_cast<const Problem*>(stages.spots) : stages.background;
  Pipeline pipeline(port, first->outputs().front().count);
  if (stages.spots != nullptr) pipeline.make_image(*stages.spots);
  if (stages.background != nullptr) {
    if (stages.spots != nullptr) stages.background->set_base(pipeline.image_for("background"));
    pipeline.make_image(*stages.background);
  }
  RenderedImage image;
  if (stages.noise) image.counts = pipeline.draw_counts(*stages.noise);
  image.photons = std::move(pipeline.image_on_host());
  // The spots' image goes with the pipeline.
  if (stages.spots != nullptr && stages.background != nullptr) stages.background->set_base({});
  return image;
}

}  // namespace braggbench
