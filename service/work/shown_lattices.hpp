// The lattices of an experiment list, as the viewer draws them on one frame.
#pragma once

#include "reference/integration.hpp"
#include "runtime/working_port.hpp"
#include "service/channel.hpp"
#include "service/work/frame_series.hpp"

namespace braggbench::service {

class ShownLattices {
 public:
  // There are none unless the series is a list with crystals.
  ShownLattices(const FrameSeries& series, std::optional<double> gain);

  [[nodiscard]] std::vector<std::uint32_t> numbers_on(const expt::Image& image) const;
  // For each lattice, the fractional indices at a point.
  [[nodiscard]] Json indices_at(const expt::Image& image, const expt::Hit& hit) const;
  // For each lattice, the predictions that are summed on that frame.
  Json predictions_on(const expt::Image& image, const WorkingPort& port);
  // What `integrate` makes of each pixel. Empty without a lattice.
  std::vector<reference::PixelUse> pixel_uses_on(const expt::Image& image, const WorkingPort& port);

 private:
  // A still or a sweep with its predictions. It points into itself.
  struct Predicted {
    std::vector<expt::Experiment> experiments;
    expt::Recording recording;
    expt::RecordedFrames frames;
    expt::Predictions predictions;
  };

  const Predicted& predicted_for(const expt::Image& image, const WorkingPort& port);

  std::optional<double> gain_;
  std::shared_ptr<expt::FrameCache> cache_;
  std::vector<expt::Experiment> experiments_;
  std::unique_ptr<Predicted> last_;
};

}  // namespace braggbench::service
