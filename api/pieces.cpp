#include "api/pieces.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "api/logging.hpp"
#include "model/experiment.hpp"

namespace braggbench {
namespace {

constexpr int kMostHalvings = 12;

template <class Piece>
using Halves = std::optional<std::pair<Piece, Piece>>;

[[noreturn]] void give_up(const PortError& cause) {
  if (!cause.is_out_of_memory()) throw cause;
  throw PortError(cause.status,
                  fmt::format("{}; small pieces of the problem fail too", cause.what()));
}

// A Piece has halves(), and add_to(solver, output), which changes nothing if it throws. Each half
// counts for half of its parent's share of the work.
template <class Output>
class Halving {
 public:
  Halving(const PieceSolver& solver, Output output) : solver_(solver), output_(output) {}

  template <class Piece>
  int add(const Piece& piece, double share = 1, int failures = 0) {
    const Pacing& pacing = solver_.pacing;
    const Halves<Piece> halves = piece.halves();
    if (!halves || share * pacing.all_terms <= pacing.most_terms) {
      stop_if_cancelled(pacing.log);
      try {
        piece.add_to(solver_, output_);
        done_ += share;
        if (pacing.cuts()) pacing.log.on_progress(done_);
        return 1;
      } catch (const PortError& error) {
        if (!halves || failures++ == kMostHalvings) give_up(solver_.cause.value_or(error));
      }
    }
    const int first_count = add(halves->first, share / 2, failures);
    return first_count + add(halves->second, share / 2, failures);
  }

 private:
  const PieceSolver& solver_;
  Output output_;
  double done_ = 0;
};

template <class T>
void add_solution(const PieceSolver& solver, const void* problem, std::span<T> sums) {
  std::vector<T> part(sums.size());
  const PortJob job(solver.session, solver.variant, problem);
  job.run();
  job.download(0, std::as_writable_bytes(std::span(part)));
  std::ranges::transform(sums, part, sums.begin(), std::plus());
}

struct SumPiece {
  bb_direct_sum sum;
  std::uint64_t first_index;

  void add_to(const PieceSolver& solver, std::span<std::complex<double>> factors) const {
    add_solution(solver, &sum, factors.subspan(first_index, sum.index_count));
  }

  // An index and a placed atom take about as much memory.
  [[nodiscard]] Halves<SumPiece> halves() const {
    SumPiece first = *this;
    SumPiece second = *this;
    const auto halve = [&](auto count, auto array, int values_each) {
      first.sum.*count /= 2;
      second.sum.*count -= first.sum.*count;
      second.sum.*array += values_each * (first.sum.*count);
    };
    const double placed_atoms = 1.0 * sum.atom_count * sum.copy_count * sum.symmetry_count;
    if (sum.atom_count > 1 && placed_atoms > static_cast<double>(sum.index_count)) {
      halve(&bb_direct_sum::atom_count, &bb_direct_sum::atoms, 1);
    } else if (sum.copy_count > 1 && placed_atoms > static_cast<double>(sum.index_count)) {
      halve(&bb_direct_sum::copy_count, &bb_direct_sum::copies, 1);
    } else if (sum.index_count > 1) {
      halve(&bb_direct_sum::index_count, &bb_direct_sum::indices, 3);
      second.first_index += first.sum.index_count;
    } else {
      return std::nullopt;
    }
    return std::pair(first, second);
  }
};

// Consecutive pixels of an image, as a detector of their own.
struct DetectorPiece {
  const bb_detector* whole;
  std::vector<bb_panel> panels;  // whose first pixels count in the whole image

  explicit DetectorPiece(const bb_detector* detector)
      : whole(detector), panels(detector->panels, detector->panels + detector->panel_count) {}

  [[nodiscard]] std::uint64_t first_pixel() const { return panels.front().first_pixel; }
  [[nodiscard]] std::uint64_t pixel_count() const {
    const bb_panel& last = panels.back();
    return last.first_pixel + std::uint64_t{last.fast_count} * last.slow_count - first_pixel();
  }

  // Problem is a bb_simulation or a bb_background.
  template <class Problem>
  void add_image(const PieceSolver& solver, Problem problem, std::span<double> photons) const {
    Detector own{*whole, {}, {}};
    for (const bb_panel& panel : panels) own.add_panel(panel);
    bb_detector view = own.view();
    if (whole->mask != nullptr) view.mask = whole->mask + first_pixel();
    problem.detector = &view;
    add_solution(solver, &problem, photons.subspan(first_pixel(), pixel_count()));
  }

  [[nodiscard]] Halves<DetectorPiece> halves() const {
    auto [first, second] = std::pair(*this, *this);
    if (panels.size() > 1) {
      first.panels.resize(panels.size() / 2);
      second.panels.erase(second.panels.begin(), second.panels.begin() + std::ssize(first.panels));
      return std::pair(first, second);
    }
    if (panels.front().slow_count == 1) return std::nullopt;
    const std::uint32_t rows = first.panels.front().slow_count /= 2;
    bb_panel& lower = second.panels.front();
    lower.slow_count -= rows;
    lower.first_pixel += std::uint64_t{rows} * lower.fast_count;
    for (int axis = 0; axis < 3; ++axis)
      lower.origin_m[axis] += rows * lower.pixel_size_m * lower.slow[axis];
    return std::pair(first, second);
  }
};

struct BackgroundPiece {
  bb_background problem;
  DetectorPiece pixels;

  void add_to(const PieceSolver& solver, std::span<double> photons) const {
    pixels.add_image(solver, problem, photons);
  }

  [[nodiscard]] Halves<BackgroundPiece> halves() const {
    const Halves<DetectorPiece> parts = pixels.halves();
    if (!parts) return std::nullopt;
    return std::pair<BackgroundPiece, BackgroundPiece>{{problem, parts->first},
                                                       {problem, parts->second}};
  }
};

struct SpotsPiece {
  const bb_simulation* whole;
  DetectorPiece pixels;
  std::span<const bb_structure_factors> tables;  // it takes the sources that see these

  void add_to(const PieceSolver& solver, std::span<double> photons) const {
    Beam beam{*whole->beam, {}};
    for (bb_source source : std::span(whole->beam->sources, whole->beam->source_count)) {
      source.table -= tables.data() - whole->crystal->tables;
      if (source.table < tables.size()) beam.sources.push_back(source);
    }
    if (beam.sources.empty()) return;
    const bb_beam beam_view = beam.view();
    bb_crystal crystal = *whole->crystal;
    crystal.tables = tables.data();
    crystal.table_count = tables.size();
    bb_simulation problem = *whole;
    problem.beam = &beam_view;
    problem.crystal = &crystal;
    pixels.add_image(solver, problem, photons);
  }

  [[nodiscard]] Halves<SpotsPiece> halves() const {
    // Otherwise a pixel depends on its first or last source.
    const bool sources_add_up =
        whole->water_per_pixel == 0 && whole->polarisation_sampling == BB_EVERY_SAMPLE;
    std::uint64_t amplitudes = 0;
    for (const bb_structure_factors& table : tables)
      amplitudes += std::uint64_t{1} * table.count[0] * table.count[1] * table.count[2];
    if (sources_add_up && tables.size() > 1 && amplitudes > pixels.pixel_count()) {
      return std::pair<SpotsPiece, SpotsPiece>{{whole, pixels, tables.first(tables.size() / 2)},
                                               {whole, pixels, tables.subspan(tables.size() / 2)}};
    }
    const Halves<DetectorPiece> parts = pixels.halves();
    if (!parts) return std::nullopt;
    return std::pair<SpotsPiece, SpotsPiece>{{whole, parts->first, tables},
                                             {whole, parts->second, tables}};
  }
};

}  // namespace

Pacing pacing_for(const PortSession& session, const bb_variant& variant, double terms,
                  const Log& log) {
  if (!log.on_progress) return {};
  constexpr double kSlownessIfUntuned = 20;
  const double most_terms = session.port().processor == BB_GPU ? 1e11 : 4e8;
  return {is_tuned(variant) ? most_terms : most_terms / kSlownessIfUntuned, terms, log};
}

int PieceSolver::add_factors(const bb_direct_sum& sum,
                             std::span<std::complex<double>> factors) const {
  return Halving(*this, factors).add(SumPiece{sum, 0});
}

int PieceSolver::add_spots(const bb_simulation& spots, std::span<double> photons) const {
  const std::span tables(spots.crystal->tables, spots.crystal->table_count);
  return Halving(*this, photons).add(SpotsPiece{&spots, DetectorPiece(spots.detector), tables});
}

int PieceSolver::add_background(const bb_background& background, std::span<double> photons) const {
  BackgroundPiece whole{background, DetectorPiece(background.detector)};
  whole.problem.base = {};
  return Halving(*this, photons).add(whole);
}

std::string note_on_pieces(int piece_count, const std::string& port, const PortError& cause) {
  return fmt::format("{} does the work in {} pieces, since the whole is too much for it: {}", port,
                     piece_count, cause.what());
}

}  // namespace braggbench
