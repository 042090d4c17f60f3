// Finds the spots of frames, rates them, and perhaps indexes them.
#pragma once

#include <variant>

#include "experiment/refinement/spotted.hpp"
#include "runtime/working_port.hpp"
#include "service/channel.hpp"
#include "service/parameters.hpp"
#include "service/work/frame_series.hpp"

namespace braggbench::service {

// A score has the `body` of its answer. For the service's log it also has the `frame`, from 1, and
// either its `spots` and `d_min` or an `error`.
class Scorer {
 public:
  // `pixels` is room that lasts from one request to the next.
  Scorer(const WorkingPort& port, FrameSeries& series, Scoring scoring,
         std::vector<std::int32_t>& pixels);

  // The `scores` of each from the frame `first` on, which counts from 0. Their bodies are joined to
  // one `body`, with a comma after each.
  Json each_frame(std::uint64_t first, std::uint64_t count, bool with_spots);
  // One score for all of the scan range, as DIALS's server gives it.
  Json together(const std::string& name);

 private:
  struct Scored {
    std::shared_ptr<const expt::Capture> capture;
    std::vector<bb_spot> spots;  // with z from the start of the capture
    std::vector<double> radii_per_A;
    double gain = 1;
  };

  [[nodiscard]] SpotCriteria criteria_for(const Stretch& stretch) const;
  [[nodiscard]] Scored within_limits(const Stretch& stretch, std::uint32_t frame,
                                     std::vector<bb_spot> spots) const;
  // For each frame of the next stretch, its spots or why it has none.
  std::vector<std::variant<Scored, std::string>> search_each(std::uint64_t first,
                                                             std::uint64_t most);
  [[nodiscard]] Json score_of(const std::variant<Scored, std::string>& found, std::uint64_t frame,
                              bool with_spots) const;
  [[nodiscard]] Json figures_of(std::span<const Scored> parts) const;
  void add_lattices(std::span<const Scored> parts, Json& figures) const;

  const WorkingPort& port_;
  FrameSeries& series_;
  Scoring scoring_;
  std::vector<std::int32_t>& pixels_;
};

}  // namespace braggbench::service
