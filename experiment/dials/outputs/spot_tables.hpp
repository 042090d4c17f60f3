// Strong and indexed spots, as DIALS's tables and as text. docs/processing.md explains the columns.
#pragma once

#include "experiment/refinement/spotted.hpp"
#include "model/spot_finding.hpp"

namespace braggbench::expt {

// The counts of `found` are in the frames' unit, of which `gain` make a photon.
ReflTable strong_table(const Capture& capture, const FrameLayout& layout, const FoundSpots& found,
                       double gain);

// It refuses a spot that lies on no panel or frame of the capture.
Spotted spotted_from(Capture capture, ReflTable table);

inline constexpr std::string_view kStrongHeader = "panel\tx\ty\tz\tpixels\tcounts\texperiment\n";
std::string strong_rows(const Capture& capture, std::span<const bb_spot> spots);

// The experiment of one of its lattices.
Entry entry_with(const Spotted& spotted, std::size_t lattice);

// Gathers the lattices of one capture after the other. One without any leaves no trace.
class IndexedFiles {
 public:
  void add(const Spotted& spotted);

  ListBuilder list;
  ReflTable table;
  std::string text =
      "lattice\th\tk\tl\tpanel\tx\ty\tz\tcounts\tx_predicted\ty_predicted\tturn_deg\n";
};

}  // namespace braggbench::expt
