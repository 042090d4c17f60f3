// Spots, background and noise in a row, for one image or for many. The jobs, their tables and the
// image stay on the port's device.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "api/pieces.hpp"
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
  double download = 0;
};

struct ImagePrecisions {
  Precision spots;
  Precision background;
};

// Holds the counts of one image until another thread fetches them. With a port's reader, that copy
// runs beside the kernels of the next image.
class CountsSlot {
 public:
  // They stay until the slot is given to the renderer again.
  std::span<const std::uint32_t> fetch();

 private:
  friend class Renderer;

  struct OnDevice {
    PortBuffer buffer;
    PortReader reader;
  };

  std::uint64_t pixel_count_ = 0;
  std::optional<OnDevice> on_device_;
  std::vector<std::uint32_t> on_host_;
  const std::uint32_t* fetched_ = nullptr;
};

// A port without buffers gets its inputs through the host, and one without `update` a new job each
// time. The reference stands in for a kernel that the port lacks. If the first image is too
// much for the port, all are made in pieces.
class Renderer {
 public:
  using Note = std::function<void(const std::string&)>;

  Renderer(const WorkingPort& port, std::uint64_t pixel_count, Note on_pieces);

  // They must not outlive the port.
  [[nodiscard]] std::vector<CountsSlot> make_slots(std::size_t count) const;

  // Every image must have the stages, the detector, the F tables and the curves of the first. If
  // one is given a slot for its counts, all must be.
  ImageSeconds render(ImageStages stages, CountsSlot* slot = nullptr);

  // Before the first image. If the spots take long, all images are then made in pieces.
  void pace(double terms, const Log& log);

  // Of the last image.
  // Gives away the buffer of its counts or, without noise, of its photons. Nothing if it has none.
  std::optional<PortBuffer> take_buffer();
  void download_counts(std::span<std::uint32_t> counts) const;
  void download_photons(std::span<double> photons) const;

  [[nodiscard]] ImagePrecisions precisions() const;

 private:
  class Step {
   public:
    Step(const WorkingPort& port, const WorkingPort& stand_in, std::string_view kernel);

    // Makes the job write into a buffer of that size, if the port can.
    void keep_output_on_device(std::size_t size_bytes);
    void run(const void* problem, std::uint64_t unchanged_parts,
             const PortBuffer* output = nullptr);
    void release();
    std::optional<PortBuffer> take_buffer() { return std::exchange(on_device_, {}); }
    [[nodiscard]] bool has_readers() const;
    [[nodiscard]] const PortSession& session() const { return session_; }
    [[nodiscard]] const bb_variant& variant() const { return variant_; }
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

  // The last image, once they are made in pieces.
  struct PiecedImage {
    std::optional<PortError> cause;
    Pacing pacing{};
    std::vector<double> photons{};
    std::vector<std::uint32_t> counts{};
  };

  void render_whole(const CountsSlot* slot, ImageSeconds& seconds);
  // Returns the number of pieces.
  int render_in_pieces(ImageSeconds& seconds);

  std::uint64_t pixel_count_;
  Note on_pieces_;
  std::optional<PiecedImage> pieced_;
  WorkingPort reference_;
  std::unique_ptr<Problems> current_;
  std::unique_ptr<Problems> previous_;
  Step spots_;
  Step background_;
  Step noise_;
};

}  // namespace braggbench
