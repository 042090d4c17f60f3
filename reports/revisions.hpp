// Which code a run measured, and where that stands among the code of other runs.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

// The port's own revision. Without one it is the hash of an outside port's library, and for ours
// braggbench's commit.
std::string revision_of(const Run& run, const std::string& port);

// A revision stands where it was first measured, so that measuring an old one again does not make
// it the present.
class RevisionOrder {
 public:
  // The runs must be oldest first.
  explicit RevisionOrder(std::span<const Run> runs);

  // Sorts the runs of one port: by revision, and within one by time.
  using Place = std::pair<std::size_t, std::size_t>;
  [[nodiscard]] Place place(std::size_t run, const std::string& port) const;

  // Whole runs, the present last. Each is as new as the newest revision that it measured.
  [[nodiscard]] std::vector<const Run*> sorted_runs() const;

 private:
  std::span<const Run> runs_;
  std::map<std::pair<std::string, std::string>, std::size_t> first_runs_;  // by port and revision
};

}  // namespace braggbench
