// The largest problems accepted. Input is refused before anything of these sizes is allocated.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/input_error.hpp"

namespace braggbench::limits {

inline constexpr double kPixels = 1 << 30;
inline constexpr double kPixelsAlongPanel = 1 << 19;
inline constexpr double kPanels = 65535;
inline constexpr double kPointsInPixel = 1 << 22;  // layers x sub-pixels
inline constexpr double kSources = 1 << 22;
inline constexpr double kOrientations = 1 << 22;  // phi steps x domains
inline constexpr double kCellsAlongAxis = 1e7;
inline constexpr double kIndex = 2e5;
inline constexpr double kAmplitudes = 1 << 28;  // in all tables together
inline constexpr double kAtomsInCell = 1 << 28;
inline constexpr double kTurns = 4e5;          // of any phase of a direct sum
inline constexpr double kFrames = 1e6;         // of a sweep
inline constexpr double kVaryingTurns = 1000;  // of a sweep whose models vary
inline constexpr double kPredictedIndex = 1e4;
inline constexpr double kPredictions = 1 << 26;  // of one lattice
inline constexpr double kSpotIndex = 1000;       // of a spot that is to be indexed
inline constexpr double kCellElongation = 50;
inline constexpr double kVoxelsPerIndex = 128;
inline constexpr double kUncompressedBytes = 2e9;
// A blank frame shrinks to almost nothing, so the ratio is limited only for what is larger.
inline constexpr double kBytesAtAnyRatio = 1 << 28;
inline constexpr double kCompressionRatio = 100;
inline constexpr double kStoredArrayBytes = 8 * kPixels;
inline constexpr double kCurveNodes = 1 << 24;
inline constexpr double kNetNodes = 1 << 25;     // tried as spots of generated frames
inline constexpr double kStreamBytes = 1 << 29;  // from a pipe or a device
inline constexpr double kMagnitude = 1e60;       // of any number read, so that products stay finite

// The lowest that a panel's trusted range may start, as model/frames.h promises.
inline constexpr std::int32_t kLeastTrusted = -(1 << 24);

inline void require(double amount, double limit, std::string_view what) {
  if (!(amount <= limit)) reject("{}: {:.6g} is over the limit of {:.0f}", what, amount, limit);
}

}  // namespace braggbench::limits
