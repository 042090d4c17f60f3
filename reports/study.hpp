// Ports side by side across processors: the figures of a porting study.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

// `kokkos` for `kokkos-cuda`: builds of one source are one port here.
std::string family_of(const std::string& port);

// A case and one of our variants. The names of an outside port's variants say nothing, so its task
// is a class, "class fp64", in which the best of each port takes part. Results for other inputs,
// under whatever name, are another task.
struct StudyTask {
  std::string variant;
  std::string case_name;
  std::string input_hash;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads a defaulted comparison
  auto operator<=>(const StudyTask&) const = default;
};

class Study {
 public:
  using ByPort = std::map<std::string, const Result*>;
  using ByProcessor = std::map<std::string, ByPort>;
  using Processors = std::set<std::string>;

  // The runs must outlive it. A result or a failure replaces that of an earlier run of its
  // revision, or of an earlier revision.
  // Campaigns are left out, and so is the `quick` suite, whose times say nothing.
  explicit Study(std::span<const Run> runs);

  [[nodiscard]] const std::map<StudyTask, ByProcessor>& tasks() const { return tasks_; }

  struct Portability {
    std::string variant;
    std::string family;
    std::size_t cases = 0;  // that the group shares, and that this port took
    // By processor: the best port's time over this one's, as a geometric mean over those cases. It
    // is 0 where the port did not pass them all.
    std::map<std::string, double> efficiencies;

    // Pennycook's measure: the harmonic mean, which is 0 unless it runs everywhere.
    [[nodiscard]] double over_all() const;
    [[nodiscard]] double where_it_runs() const;
  };
  // The sets of processors that share a task, largest first. A set is left out if a larger one
  // shares most of its tasks.
  [[nodiscard]] std::vector<Processors> processor_groups() const;
  // Of one of those groups.
  [[nodiscard]] std::vector<Portability> portabilities(const Processors& processors) const;

 private:
  std::map<StudyTask, ByProcessor> tasks_;
};

// The median kernel time of a result that has one.
std::optional<double> seconds_of(const Result& result);
// The least of those among the ports of a family, or with an empty name among all.
std::optional<double> best_seconds(const Study::ByPort& ports, const std::string& family = "");

}  // namespace braggbench
