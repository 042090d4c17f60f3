#include "service/work/scorer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/captures/frame_batches.hpp"
#include "api/captures/lattice_finder.hpp"
#include "api/solving.hpp"
#include "experiment/quality/frame_quality.hpp"
#include "support/parallel.hpp"

namespace braggbench::service {
namespace {

// DIALS's default. A CCD spreads each photon over several pixels.
std::uint32_t usual_min_spot_size(const expt::Capture& capture) {
  if (!capture.entry.has("detector")) return SpotCriteria().min_spot_size;
  return capture.entry["detector"]["panels"][0].value("type", "") == "SENSOR_PAD" ? 3 : 6;
}

// As arrays by column. A JSON library would take longer over them than a GPU takes to find them.
std::string spot_columns(std::span<const bb_spot> spots, std::span<const double> radii_per_A) {
  std::string text;
  const auto add = [&](const char* name, std::size_t count, const auto& value_of) {
    text += fmt::format(R"({}"{}":[)", text.empty() ? '{' : ',', name);
    for (std::size_t n = 0; n < count; ++n)
      fmt::format_to(std::back_inserter(text), "{}{}", n > 0 ? "," : "",
                     std::round(1e4 * value_of(n)) / 1e4);
    text += ']';
  };
  for (const auto& column : {std::pair{"panel", &bb_spot::panel},
                             {"x", &bb_spot::x},
                             {"y", &bb_spot::y},
                             {"pixels", &bb_spot::pixel_count},
                             {"counts", &bb_spot::counts}})
    add(column.first, spots.size(), [&](std::size_t n) { return spots[n].*column.second; });
  if (radii_per_A.size() == spots.size())
    add("d", spots.size(), [&](std::size_t n) { return 1 / radii_per_A[n]; });
  return text + '}';
}

Json score_with(const Json& figures, std::uint64_t frame, std::string text) {
  return {{"frame", frame},
          {"spots", figures["n_spots_total"]},
          {"d_min", figures.value("estimated_d_min", -1.0)},
          {"body", std::move(text)}};
}

}  // namespace

Scorer::Scorer(const WorkingPort& port, FrameSeries& series, Scoring scoring,
               std::vector<std::int32_t>& pixels)
    : port_(port), series_(series), scoring_(std::move(scoring)), pixels_(pixels) {
  if (scoring_.wants_index || scoring_.dmin_A || scoring_.dmax_A) series.require_geometry();
}

SpotCriteria Scorer::criteria_for(const Stretch& stretch) const {
  SpotCriteria criteria = stretch.frames.unit.for_kernels(scoring_.criteria);
  criteria.gain *= scoring_.criteria.gain;
  criteria.global_threshold *= stretch.frames.unit.gain;
  criteria.min_spot_size =
      scoring_.min_spot_size.value_or(usual_min_spot_size(*stretch.captures[0]));
  return criteria;
}

Scorer::Scored Scorer::within_limits(const Stretch& stretch, std::uint32_t frame,
                                     std::vector<bb_spot> spots) const {
  Scored scored{stretch.captures[frame], {}, {}, stretch.frames.unit.gain};
  const expt::Experiment& experiment = scored.capture->experiment;
  const Vector3d& s0_per_A = experiment.beam.s0_per_A;
  for (bb_spot& spot : spots) {
    spot.z += stretch.in_capture(frame);
    if (series_.doubt().empty()) {
      const expt::Panel& panel =
          experiment.detector->panels().at(static_cast<std::size_t>(spot.panel));
      const double radius_per_A =
          (s0_per_A.norm() * panel.ray_to({spot.x, spot.y}) - s0_per_A).norm();
      const double d_A = 1 / radius_per_A;
      if (std::isinf(d_A) || d_A < scoring_.dmin_A.value_or(0) ||
          d_A > scoring_.dmax_A.value_or(d_A))
        continue;
      scored.radii_per_A.push_back(radius_per_A);
    }
    scored.spots.push_back(spot);
  }
  return scored;
}

std::vector<std::variant<Scorer::Scored, std::string>> Scorer::search_each(std::uint64_t first,
                                                                           std::uint64_t most) try {
  const Stretch stretch = series_.stretch(first, prefers_batches(port_) ? most : 1);
  const expt::RecordedFrames& frames = stretch.frames;
  if (!prefers_batches(port_)) {
    pixels_.resize(frames.layout.pixel_count());
    frames.reader(0, pixels_);
    FoundSpots found =
        find_spots(port_, {streamed_for(port_, frames), criteria_for(stretch)}, pixels_.data());
    frames.unit.restore(found.spots);
    return {within_limits(stretch, 0, std::move(found.spots))};
  }
  std::vector<std::variant<Scored, std::string>> each;
  for (FrameSpots& one :
       spots_by_frame(port_, streamed_for(port_, frames), frames.unit, criteria_for(stretch))) {
    if (one.damage.empty()) {
      each.emplace_back(within_limits(stretch, count_of(each), std::move(one.found.spots)));
    } else {
      each.emplace_back(one.damage);
    }
  }
  return each;
} catch (const InputError& error) {
  return {error.what()};
}

Json Scorer::figures_of(std::span<const Scored> parts) const {
  if (!series_.doubt().empty())
    return {{"n_spots_total", parts[0].spots.size()}, {"note", series_.doubt()}};
  std::vector<RatedSpot> spots;
  for (const Scored& part : parts) {
    for (std::size_t n = 0; n < part.spots.size(); ++n)
      spots.push_back({part.radii_per_A[n], part.spots[n].counts / part.gain});
  }
  const FrameQuality quality = rate_frame(
      spots, scoring_.filters_ice ? std::optional(scoring_.ice_width_per_A2) : std::nullopt);
  Json figures{{"n_spots_total", quality.spots},
               {"n_spots_no_ice", quality.spots_without_ice},
               {"n_spots_4A", quality.spots_above_4_A},
               {"total_intensity", quality.photons_without_ice},
               {"estimated_d_min", quality.dmin_by_signal_A},
               {"d_min_distl_method_1", quality.by_knee.dmin_A},
               {"noisiness_method_1", quality.by_knee.noisiness},
               {"d_min_distl_method_2", quality.by_shells.dmin_A},
               {"noisiness_method_2", quality.by_shells.noisiness}};
  if (scoring_.wants_index && quality.spots_without_ice > scoring_.indexing_min_spots)
    add_lattices(parts, figures);
  return figures;
}

void Scorer::add_lattices(std::span<const Scored> parts, Json& figures) const {
  std::vector<expt::Spotted> captures;
  for (const Scored& part : parts) {
    expt::Spotted& spotted = captures.emplace_back(expt::Spotted{*part.capture, {}, {}});
    for (const bb_spot& spot : part.spots)
      spotted.spots.push_back(
          {static_cast<std::uint32_t>(spot.panel), {spot.x, spot.y}, spot.z, spot.counts});
  }
  LatticeFinder finder(scoring_.crystal);
  std::vector<expt::Spotted> sample = captures;
  finder.learn_from(port_, sample,
                    {.on_message = [&](const std::string& message) { figures["note"] = message; }});
  const double all = figures["n_spots_total"];
  std::size_t indexed = 0;
  figures["lattices"] = Json::array();
  for (expt::Spotted& spotted : captures) {
    if (spotted.capture.experiment.scan) {
      finder.index_sweeps(port_, {&spotted}, {});
    } else {
      finder.index_stills(port_, {&spotted}, 1);
    }
    for (const expt::FoundLattice& lattice : spotted.lattices) {
      indexed += lattice.spots.size();
      figures["lattices"].push_back(
          {{"crystal", expt::json_of(lattice.crystal)},
           {"n_indexed", lattice.spots.size()},
           {"fraction_indexed", static_cast<double>(lattice.spots.size()) / all}});
    }
  }
  figures["n_indexed"] = indexed;
  figures["fraction_indexed"] = static_cast<double>(indexed) / all;
}

Json Scorer::score_of(const std::variant<Scored, std::string>& found, std::uint64_t frame,
                      bool with_spots) const {
  if (const auto* damage = std::get_if<std::string>(&found)) {
    Json failure{{"frame", frame}, {"error", *damage}};
    failure["body"] = text_of(failure);
    return failure;
  }
  const auto& scored = std::get<Scored>(found);
  Json figures = figures_of({&scored, 1});
  figures["frame"] = frame;
  std::string text = text_of(figures);
  if (with_spots)
    text.insert(text.size() - 1, R"(,"spots":)" + spot_columns(scored.spots, scored.radii_per_A));
  return score_with(figures, frame, std::move(text));
}

Json Scorer::each_frame(std::uint64_t first, std::uint64_t count, bool with_spots) {
  std::vector<Json> scores;
  while (scores.size() < count) {
    const std::size_t done = scores.size();
    const auto found = search_each(first + done, count - done);
    scores.resize(done + found.size());
    // Indexing needs the port, which takes one thread at a time.
    in_parallel(
        found.size(), 16,
        [&](std::uint64_t n, std::size_t /*thread*/) {
          scores[done + n] = score_of(found[n], first + done + n + 1, with_spots);
        },
        scoring_.wants_index ? 1 : worker_count());
  }
  std::string body;
  for (Json& score : scores) {
    (body += score["body"].get_ref<std::string&>()) += ',';
    score.erase("body");
  }
  return {{"scores", std::move(scores)}, {"body", std::move(body)}};
}

Json Scorer::together(const std::string& name) {
  series_.require_geometry();
  FrameNumbers range =
      scoring_.scan_range.value_or(FrameNumbers{1, static_cast<std::uint32_t>(series_.size())});
  // DIALS numbers a lone image by its file's name.
  if (series_.size() == 1 && range.first == range.last &&
      range.first == series_.stretch(0, 1).captures[0]->first_z + 1)
    range = {1, 1};
  static_cast<void>(series_.capture_of(range.last - 1));

  std::vector<Scored> parts;
  for (std::uint64_t next = range.first - 1; next < range.last;) {
    if (range.last - next > 1 && series_.captures().is_sweep(series_.capture_of(next))) {
      const Stretch sweep = series_.stretch(next, range.last - next);
      FoundSpots found =
          find_spots(port_, {streamed_for(port_, sweep.frames), criteria_for(sweep)});
      sweep.frames.unit.restore(found.spots);
      parts.push_back(within_limits(sweep, 0, std::move(found.spots)));
      next += sweep.captures.size();
      continue;
    }
    for (auto& found : search_each(next, range.last - next)) {
      if (const auto* damage = std::get_if<std::string>(&found)) throw InputError(*damage);
      parts.push_back(std::get<Scored>(std::move(found)));
      ++next;
    }
  }
  Json figures = figures_of(parts);
  figures["image"] = name;
  return score_with(figures, range.first, text_of(figures));
}

}  // namespace braggbench::service
