#include "api/shots.hpp"

#include <cstring>
#include <mutex>
#include <numeric>
#include <utility>

#include "experiment/rules.hpp"
#include "ports/common/algorithms/simulation/inputs.hpp"
#include "ports/common/cpu/host_device.hpp"
#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

bool have_same_pixels(const Detector& a, const Detector& b) {
  return bytes_of(a.panels) == bytes_of(b.panels) && a.mask == b.mask;
}

void require_whole_exposure(const Exposure& exposure) {
  const auto& [spots, background] = std::tie(exposure.spots, exposure.background);
  if (!spots && !background) reject("the exposure has neither spots nor a background");
  if (spots) require_valid(*spots);
  if (background) require_valid(*background);
  insist((!spots || have_same_pixels(exposure.detector, spots->detector)) &&
             (!background || have_same_pixels(exposure.detector, background->detector)),
         "an exposure, its spots and its background must have the same panels and mask");
}

// A tuned variant skips nearly all terms of a sparse image.
double terms_to_sum(const Simulation& spots, const WorkingPort& port) {
  constexpr double kShareOfASparseImage = 0.005;
  ports::HostContext host;
  ports::SimulationInputs inputs(host);
  const auto view = spots.view();
  inputs.load(view, 0);
  const bool skips =
      is_tuned(*port.variant_for(Simulation::kKernel)) && inputs.plan_tuned().is_sparse;
  return spots.work().count * (skips ? kShareOfASparseImage : 1);
}

template <class Pixel>
ShotImage owning(std::vector<Pixel> pixels) {
  const auto owner = std::make_shared<std::vector<Pixel>>(std::move(pixels));
  return {{owner, owner->data()}};
}

}  // namespace

HeldExposure::HeldExposure(const Exposure& exposure, const WorkingPort& port, const Log& log,
                           Renderer::Note on_pieces)
    : exposure_(exposure), renderer_(port, exposure.detector.pixel_count(), std::move(on_pieces)) {
  require_whole_exposure(exposure);
  if (exposure.spots && log.on_progress) renderer_.pace(terms_to_sum(*exposure.spots, port), log);
}

void HeldExposure::render(const Shot& shot) {
  struct Views {
    View<bb_simulation> spots;
    View<bb_background> background;
  };
  const auto views = std::make_shared<Views>();
  ImageStages stages{.noise = shot.noise, .owner = views};
  if (exposure_.spots) stages.spots = &(views->spots = exposure_.spots->view());
  if (exposure_.background) stages.background = &(views->background = exposure_.background->view());
  if (shot.cell_A) {
    if (!exposure_.spots) reject("the exposure has no crystal, so it takes no cell");
    bb_crystal* crystal = views->spots.keep(*views->spots.crystal);
    std::memcpy(crystal->cell_A, shot.cell_A->data(), sizeof crystal->cell_A);
    require_bounded_indices(*crystal, exposure_.spots->beam);
    views->spots.crystal = crystal;
  }
  renderer_.render(stages);
}

std::vector<double> HeldExposure::photons() const {
  std::vector<double> photons(exposure_.detector.pixel_count());
  renderer_.download_photons(photons);
  if (!std::isfinite(std::reduce(photons.begin(), photons.end())))
    throw PortError(Status::fail, "the image holds NaN or infinity");
  return photons;
}

std::vector<std::uint32_t> HeldExposure::counts() const {
  std::vector<std::uint32_t> counts(exposure_.detector.pixel_count());
  renderer_.download_counts(counts);
  return counts;
}

// A port serves one thread at a time. So a buffer that comes back waits here for the next shot.
struct ShotSeries::Lender {
  void take_back(PortBuffer buffer) {
    const std::lock_guard lock(mutex);
    returned.push_back(std::move(buffer));
  }
  std::vector<PortBuffer> take_returned() {
    const std::lock_guard lock(mutex);
    return std::exchange(returned, {});
  }

  std::shared_ptr<const WorkingPort> port;
  std::mutex mutex;
  std::vector<PortBuffer> returned;
};

ShotSeries::ShotSeries(std::shared_ptr<const WorkingPort> port)
    : lender_(std::make_shared<Lender>()) {
  lender_->port = std::move(port);
}

ShotImage ShotSeries::shoot(const std::shared_ptr<const Exposure>& exposure, const Shot& shot,
                            const EngineOptions& options, const Renderer::Note& on_pieces) {
  lender_->take_returned();
  try {
    if (exposure != exposure_ || !held_) {
      held_.reset();
      exposure_ = exposure;
      held_.emplace(*exposure_, *lender_->port, options.log, on_pieces);
    }
    held_->render(shot);
    return shot.stays_on_device ? on_device(shot, options.device) : on_host(shot);
  } catch (...) {
    held_.reset();  // its jobs may be half updated
    throw;
  }
}

ShotImage ShotSeries::on_host(const Shot& shot) const {
  return shot.noise ? owning(held_->counts()) : owning(held_->photons());
}

ShotImage ShotSeries::on_device(const Shot& shot, int device) {
  const PortSession& session = lender_->port->session();
  if (session.port().create_buffer == nullptr || session.port().lend_buffer == nullptr) {
    throw PortError(Status::unsupported,
                    fmt::format("{} cannot leave an image on its device", session.port().name));
  }
  std::optional<PortBuffer> buffer = held_->take_buffer();
  if (!buffer) {
    const std::size_t size_bytes =
        exposure_->detector.pixel_count() * (shot.noise ? sizeof(std::uint32_t) : sizeof(double));
    buffer.emplace(session, size_bytes)
        .write(0, {static_cast<const std::byte*>(on_host(shot).pixels.get()), size_bytes});
  }
  const auto [address, memory] = buffer->lend();
  auto give_back = [lender = lender_, lent = *buffer](void* /*pixels*/) mutable {
    lender->take_back(std::move(lent));
  };
  return {{address, give_back}, memory, memory == BB_HOST_MEMORY ? 0 : device};
}

}  // namespace braggbench
