// What `index`, `metrology` and `process` show of their results.
#pragma once

#include <string>

#include "api/processing.hpp"

namespace braggbench {

// "stills", "sweeps" or both, in the singular for one.
std::string captures_text(const CaptureCounts& counts);
// The lattices, or their median cell if they are many, and any proposals.
std::string crystals_text(const CaptureCounts& counts, const FoundCrystals& crystals);
std::string shells_text(const std::vector<ResolutionShell>& shells);
std::string processing_page(const ProcessedFrames& processed, std::uint32_t min_spots);

std::string tiles_text(const Metrology& metrology);
std::string tiles_tsv(const Metrology& metrology);
// Each tile's residuals, magnified about its centre, before and after.
std::string residuals_svg(const Metrology& metrology);

}  // namespace braggbench
