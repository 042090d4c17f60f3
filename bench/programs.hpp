// What the command line must say for a program, which unlike a library states nothing of itself.
#pragma once

#include <vector>

#include "bench/selection.hpp"

namespace braggbench {

// Those of --peer.
std::vector<PortFile> peer_programs(const Selection& selection);

// One for each kernel that it is to be given, in the class that --precision says.
std::vector<VariantFacts> program_variants(const PortFile& program, const Selection& selection);

// Refuses a --precision that is for none of these ports.
void require_used_precisions(const Selection& selection, const std::vector<SelectedPort>& ports);

}  // namespace braggbench
