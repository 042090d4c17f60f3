#include "support/input_error.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace braggbench {
namespace {

// Levenshtein distance, ignoring case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t n = 1; n <= to.size(); ++n) {
      const std::size_t substitution = diagonal + (lower(letter) == lower(to[n - 1]) ? 0 : 1);
      diagonal = row[n];
      row[n] = std::min({substitution, row[n] + 1, row[n - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  std::string best;
  std::size_t least = 3 + word.size() / 4;
  for (const std::string& candidate : known) {
    std::size_t distance = edit_distance(word, candidate);
    if (word.size() > 3 && candidate.starts_with(word))
      distance = std::min<std::size_t>(distance, 2);
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean {}?", best);
}

}  // namespace braggbench
