// Images of an exposure, on one port.
#pragma once

#include <memory>
#include <optional>

#include "api/braggbench.hpp"
#include "api/renderer.hpp"

namespace braggbench {

// An exposure whose tables stay on the device. The exposure and the port must outlive it.
class HeldExposure {
 public:
  // Throws an InputError if the exposure breaks a rule.
  HeldExposure(const Exposure& exposure, const WorkingPort& port, const Log& log,
               Renderer::Note on_pieces);

  void render(const Shot& shot);

  // Of the last shot.
  [[nodiscard]] std::vector<double> photons() const;
  [[nodiscard]] std::vector<std::uint32_t> counts() const;
  std::optional<PortBuffer> take_buffer() { return renderer_.take_buffer(); }

 private:
  const Exposure& exposure_;
  Renderer renderer_;
};

// An engine's last exposure, and the buffers that it has lent.
class ShotSeries {
 public:
  explicit ShotSeries(std::shared_ptr<const WorkingPort> port);

  ShotImage shoot(const std::shared_ptr<const Exposure>& exposure, const Shot& shot,
                  const EngineOptions& options, const Renderer::Note& on_pieces);

 private:
  struct Lender;

  [[nodiscard]] ShotImage on_host(const Shot& shot) const;
  ShotImage on_device(const Shot& shot, int device);

  std::shared_ptr<Lender> lender_;
  std::shared_ptr<const Exposure> exposure_;
  std::optional<HeldExposure> held_;
};

}  // namespace braggbench
