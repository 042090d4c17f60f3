// Two runs, result by result: slower, faster, the same, or cannot tell. See docs/track-speed.md.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

enum class Finding {
  slower,
  faster,
  same,
  cannot_tell,
  lowered,
  broke,
  vanished,
  fails,
  mended,
  added
};

inline constexpr std::array<std::string_view, 10> kFindingNames{
    "slower",    "faster",   "same",  "cannot tell", "lower class",
    "now fails", "vanished", "fails", "now passes",  "added"};

struct ComparedResult {
  const Result* base = nullptr;  // at most one of the two is null
  const Result* next = nullptr;
  Finding finding = Finding::cannot_tell;
  std::optional<Ratio> ratio;  // of the kernel times, new over base
  std::vector<std::string> notes;
};

struct Comparison {
  std::vector<ComparedResult> results;
  std::vector<std::string> differences;  // of the machines, compilers and drivers
  bool is_interleaved = false;
  double min_effect_percent = 0;

  [[nodiscard]] std::size_t count(Finding finding) const;
  [[nodiscard]] bool has_regression() const;
  // Whether any result passed in both runs, on the same inputs.
  [[nodiscard]] bool has_common_ground() const;
};

// The runs must outlive it.
Comparison compare_runs(const Run& base, const Run& next,
                        double min_effect_percent = kDefaultMinEffectPercent);

}  // namespace braggbench
