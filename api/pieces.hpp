// Solves a problem in pieces, by halving it. That is for a problem on which a port has failed as a
// whole: no port says how much memory it needs, so trying is the only test. It is also for long
// work, which can then show its progress and be cancelled.
#pragma once

#include <cmath>
#include <complex>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "api/braggbench.hpp"
#include "model/background.h"
#include "model/direct_sum.h"
#include "model/simulation.h"
#include "runtime/port_session.hpp"
#include "runtime/status.hpp"

namespace braggbench {

// By default the work is one piece.
struct Pacing {
  double most_terms = INFINITY;  // of a piece
  double all_terms = 0;
  Log log{};

  [[nodiscard]] bool cuts() const { return all_terms > most_terms; }
};

inline bool is_tuned(const bb_variant& variant) {
  return variant.name == std::string_view("tuned") || variant.name == std::string_view("mixed");
}

// Pieces of about half a second, if the log follows the progress. They do not depend on the clock
// or the threads, so the result is always the same.
Pacing pacing_for(const PortSession& session, const bb_variant& variant, double terms,
                  const Log& log);

struct PieceSolver {
  const PortSession& session;
  const bb_variant& variant;
  // Why the whole has failed, if it has. It is thrown if even small pieces fail.
  std::optional<PortError> cause;
  Pacing pacing{};

  // Each adds to its last argument, and returns the number of pieces.

  // By indices, atoms and copies.
  int add_factors(const bb_direct_sum& sum, std::span<std::complex<double>> factors) const;
  // By panels, rows, and sources with their tables.
  int add_spots(const bb_simulation& spots, std::span<double> photons) const;
  // By panels and rows. The problem's base image is left out.
  int add_background(const bb_background& background, std::span<double> photons) const;
};

// For the log.
std::string note_on_pieces(int piece_count, const std::string& port, const PortError& cause);

}  // namespace braggbench
