#include "validate/row_verdict.hpp"

#include <fmt/core.h>

#include "datasets/draws.hpp"
#include "support/parallel.hpp"
#include "validate/sample.hpp"
#include "validate/tally.hpp"

namespace braggbench {

Verdict verdict_on_rows(const OutputView& found, const Oracle& oracle,
                        std::optional<std::uint64_t> sample_seed) {
  constexpr std::size_t kSampledRows = 8;
  if (auto verdict = find_non_numbers(found, oracle)) return *verdict;
  const RowRules& rules = oracle.rules.value();
  Elements rows = all_elements(found.layout.count / rules.row_length);
  if (sample_seed && rows.size() > kSampledRows) {
    random::Draws draws(*sample_seed, 0);
    for (std::size_t n = 0; n < kSampledRows; ++n)
      std::swap(rows[n], rows[draws.integer(n, rows.size() - 1)]);
    rows.resize(kSampledRows);
    sort_and_unite(rows);
  }
  const std::span values(static_cast<const double*>(found.data), found.layout.count);
  std::vector<std::optional<std::string>> flaws(rows.size());
  in_parallel(rows.size(), 1, [&](std::uint64_t n, std::size_t /*worker*/) {
    flaws[n] = rules.flaw_of(rows[n], values.subspan(rows[n] * rules.row_length, rules.row_length));
  });

  Verdict verdict;
  verdict.elements = found.layout.count;
  verdict.checked = rows.size() * rules.row_length;
  const auto is_wrong = [](const auto& flaw) { return flaw.has_value(); };
  const auto first = std::ranges::find_if(flaws, is_wrong);
  if (first == flaws.end()) return verdict;
  const auto wrong_rows = std::ranges::count_if(flaws, is_wrong);
  verdict.status = Status::fail;
  verdict.breaks_rules = true;
  verdict.wrong = wrong_rows * rules.row_length;
  verdict.reason =
      fmt::format("{0} of {1} {2}s checked are wrong; on {2} {3}, {4}", wrong_rows, rows.size(),
                  rules.row_name, rows[first - flaws.begin()], first->value_or(""));
  return verdict;
}

}  // namespace braggbench
