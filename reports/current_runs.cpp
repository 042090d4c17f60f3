#include "reports/current_runs.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "reports/revisions.hpp"

namespace braggbench {
namespace {

constexpr std::size_t kMostRunsShown = 12;

// What later runs have said on one machine.
class LaterResults {
 public:
  // Whether the run says anything that they do not.
  bool add(const Run& run) {
    bool is_news = false;
    for (const Result& result : run.results) {
      // A port that could not be loaded names no variant, so any later result replaces it.
      if (result.variant.empty() && cases_.contains(result.case_name)) continue;
      const Key key{result.case_name, result.port, result.variant};
      is_news |= judged_.insert(key).second;
      if (is_failure(result.verdict.status)) timed_or_failed_.insert(key);
      if (!result.timing.main_seconds().empty()) is_news |= timed_or_failed_.insert(key).second;
    }
    for (const Result& result : run.results) cases_.insert(result.case_name);
    return is_news;
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  std::set<std::string_view> cases_;
  std::set<Key> judged_;
  std::set<Key> timed_or_failed_;
};

}  // namespace

CurrentRuns::CurrentRuns(std::span<const Run> runs) {
  std::map<std::string, LaterResults> by_machine;
  std::vector<const Run*> earlier;
  std::vector<const Run*> newest_first = RevisionOrder(runs).sorted_runs();
  std::reverse(newest_first.begin(), newest_first.end());
  for (const Run* run : newest_first) {
    const auto [later, is_last] = by_machine.try_emplace(run->machine.label);
    if (later->second.add(*run) || is_last) (is_last ? shown : earlier).push_back(run);
  }
  shown.insert(shown.end(), earlier.begin(), earlier.end());
  const std::size_t current = shown.size();
  if (current < runs.size()) {
    note = fmt::format("Later runs have replaced every result of {} of the {} runs. ",
                       runs.size() - current, runs.size());
  }
  if (current > kMostRunsShown) {
    shown.resize(kMostRunsShown);
    note += fmt::format("Of {} runs with current results, only {} are shown. ", current,
                        kMostRunsShown);
  }
  if (!note.empty()) note.pop_back();
}

}  // namespace braggbench
