// What the viewer's page asks for: a frame's panels, tiles of its pixels, and overlays.
#pragma once

#include "service/parameters.hpp"
#include "service/work/shown_lattices.hpp"
#include "service/work/shown_tables.hpp"

namespace braggbench::service {

class ShownFrames {
 public:
  ShownFrames(FrameSeries& series, std::optional<double> gain,
              const std::vector<std::string>& tables);

  // The reply has a `body`, and its `type` unless that is JSON. The port is asked for only where it
  // is needed.
  Json part(const std::string& name, Parameters parameters,
            const std::function<const WorkingPort&()>& port);

 private:
  struct Loaded {
    std::uint64_t number;
    Stretch stretch;
    std::vector<std::int32_t> pixels;
    std::optional<std::vector<reference::PixelUse>> uses{};

    [[nodiscard]] const expt::Experiment& experiment() const {
      return stretch.captures[0]->experiment;
    }
    [[nodiscard]] const expt::Image& image() const {
      return experiment().images.at(stretch.first_in_capture);
    }
    // In the detector's unit. It is NaN if the pixel is masked, and infinite for an overload.
    [[nodiscard]] float value_at(const bb_frame_panel& panel, std::uint64_t element) const;
  };

  Loaded& load(std::uint64_t frame);
  [[nodiscard]] Json describe(const Loaded& loaded) const;
  [[nodiscard]] Json describe_pixel(const Loaded& loaded, Parameters& parameters) const;

  FrameSeries& series_;
  ShownLattices lattices_;
  std::vector<ShownTable> tables_;
  std::optional<Loaded> loaded_;
};

}  // namespace braggbench::service
