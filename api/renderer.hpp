// Spots, background and noise for one pulse after another. The jobs, their tables and the image
// stay on the port's device.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "bench/campaign_figures.hpp"
#include "campaign/pulses.hpp"
#include "runtime/status.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

struct ImagePrecisions {
  Precision spots;
  Precision background;
};

// A port without buffers gets its inputs through the host, and one without `update` a new job each
// time. The reference stands in for a kernel that the port lacks.
class Renderer {
 public:
  Renderer(const WorkingPort& port, std::uint64_t pixel_count);

  void render(std::shared_ptr<const Pulse> pulse, StageSeconds& seconds);

  // Of the last pulse.
  void download_counts(std::span<std::uint32_t> counts) const;
  void download_photons(std::span<double> photons) const;

  [[nodiscard]] ImagePrecisions precisions() const;

 private:
  class Step {
   public:
    Step(const WorkingPort& port, std::string_view kernel)
        : session_(port.session()), variant_(*port.variant_for(kernel)) {}

    // Makes the job write into a buffer of that size, if the port can.
    void keep_output_on_device(std::size_t size_bytes);
    void run(const void* problem, std::uint64_t unchanged_parts);
    // The image of the last run, where `next` can read it.
    bb_input image_for(const Step& next, std::uint64_t pixel_count);
    void download(std::span<std::byte> bytes) const { job_->download(0, bytes); }
    [[nodiscard]] Precision precision() const { return static_cast<Precision>(variant_.precision); }

   private:
    const PortSession& session_;
    const bb_variant& variant_;
    std::vector<double> on_host_;
    std::optional<PortBuffer> on_device_;
    std::optional<PortJob> job_;
  };

  // A job's problem must last until the job has the next one.
  struct Problems {
    std::shared_ptr<const Pulse> pulse;
    bb_background background{};
    bb_noise noise{};
  };

  std::uint64_t pixel_count_;
  WorkingPort reference_;
  std::unique_ptr<Problems> current_;
  std::unique_ptr<Problems> previous_;
  Step spots_;
  Step background_;
  Step noise_;
};

}  // namespace braggbench
