// Solves a problem that a port has failed on as a whole, by halving it until the pieces succeed. No
// port says how much memory it needs, so trying is the only test. If even small pieces fail, the
// size was not the cause, and `cause` is thrown.
#pragma once

#include <complex>
#include <span>
#include <string>

#include "model/background.h"
#include "model/direct_sum.h"
#include "model/simulation.h"
#include "runtime/port_session.hpp"
#include "runtime/status.hpp"

namespace braggbench {

struct PieceSolver {
  const PortSession& session;
  const bb_variant& variant;
  PortError cause;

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
