// The elements of a large output that go before the reference whatever a witness says.
#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "validate/guarded_output.hpp"
#include "validate/oracle.hpp"

namespace braggbench {

void sort_and_unite(Elements& elements);
Elements all_elements(std::uint64_t count);

// The oracle's landmarks and a uniform sample, sorted. `terms` are those of all `count` elements.
Elements full_sample(const Oracle& oracle, std::uint64_t count, double terms, std::uint64_t seed);

// A much smaller one for a sibling of a problem that has the sample `known`. Half of it is where
// that problem's `estimates` have signal, since the sibling's signal is there too.
Elements sibling_sample(const Elements& known, std::span<const reference::Estimate> estimates,
                        std::uint64_t count, double terms, std::uint64_t seed);

// So many of the largest values, the least, and the first that are no numbers. A stray value shows
// among these, wherever it is.
Elements extreme_values(const OutputView& output, std::size_t count);

// Keeps the elements that have the largest keys.
class LargestFew {
 public:
  explicit LargestFew(std::size_t count) : count_(count) {}

  void offer(double key, std::uint64_t element) {
    if (kept_.size() == count_ && (count_ == 0 || key <= kept_.top().first)) return;
    kept_.emplace(key, element);
    if (kept_.size() > count_) kept_.pop();
  }

  Elements take() {
    Elements elements;
    for (; !kept_.empty(); kept_.pop()) elements.push_back(kept_.top().second);
    return elements;
  }

 private:
  using Entry = std::pair<double, std::uint64_t>;

  std::size_t count_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> kept_;
};

}  // namespace braggbench
