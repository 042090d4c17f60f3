// Spots, background and noise in a row, for one image or for many. The jobs, their tables and the
// image stay on the port's device.
#pragma once

#include <memory>
#include <optional>

#include "model/background.hpp"
#include "model/noise.hpp"
#include "model/simulation.hpp"
#include "runtime/status.hpp"
#include "runtime/working_port.hpp"

namespace braggbench {

// There must be spots, a background or both.
struct ImageStages {
  const bb_simulation* spots = nullptr;
  const bb_background* background = nullptr;
  std::optional<NoiseStream> noise{};
  std::shared_ptr<const void> owner{};  // of the two problems, which must last until the next image
};

struct ImageSeconds {
  double spots = 0;
  double background = 0;
  double noise = 0;
};

struct ImagePrecisions {
  Precision spots;
  Precision background;
};

// A port without buffers gets its inputs through the host, and one without `update` a new job each
// time. The reference stands in for a kernel that the port lacks.
class Renderer {
 public:
  Renderer(const WorkingPort& port, std::uint64_t pixel_count);

  // Every image must have the stages, the detector, the F tables and the curves of the first.
  ImageSeconds render(ImageStages stages);

  // Of the last image.
  void download_counts(std::span<std::uint32_t> counts) const;
  void download_photons(std::span<double> photons) const;

  [[nodiscard]] ImagePrecisions precisions() const;

 private:
  class Step {
   public:
    Step(const WorkingPort& port, const WorkingPort& stand_in, std::string_view kernel);

    // Makes the job write into a buffer of that size, if the port can.
    void keep_output_on_device(std::size_t size_bytes);
    void run(const void* problem, std::uint64_t unchanged_parts);
    // The image of the last run, where `next` can read it.
    bb_input image_for(const Step& next, std::uint64_t pixel_count);
    void download(std::span<std::byte> bytes) const { job_->download(0, bytes); }
    [[nodiscard]] Precision precision() const { return static_cast<Precision>(variant_.precision); }

   private:
    Step(const WorkingPort& port, std::string_view kernel)
        : session_(port.session()), variant_(*port.variant_for(kernel)) {}

    const PortSession& session_;
    const bb_variant& variant_;
    std::vector<double> on_host_;
    std::optional<PortBuffer> on_device_;
    std::optional<PortJob> job_;
  };

  // A job's problem must last until the job has the next one.
  struct Problems {
    ImageStages stages;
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
