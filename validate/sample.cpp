#include "validate/sample.hpp"

#include <algorithm>
#include <numeric>

#include "support/seeded.hpp"

namespace braggbench {
namespace {

// In the reference's terms, of which one core does several million a second.
constexpr double kTermsOfUniformSample = 5e6;
constexpr double kLeastUniformSample = 2048;
constexpr double kTermsOfSiblingSample = 2e4;
constexpr double kLeastSiblingSample = 32;

std::uint64_t any_below(std::uint64_t count, std::uint64_t seed, std::uint64_t draw) {
  return static_cast<std::uint64_t>(static_cast<double>(count) * seeded_uniform(seed, draw, 3));
}

std::uint64_t sample_size(double affordable_terms, double least, std::uint64_t count,
                          double terms) {
  return static_cast<std::uint64_t>(
      std::max(affordable_terms / terms * static_cast<double>(count), least));
}

}  // namespace

void sort_and_unite(Elements& elements) {
  std::sort(elements.begin(), elements.end());
  elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
}

Elements all_elements(std::uint64_t count) {
  Elements elements(count);
  std::iota(elements.begin(), elements.end(), 0);
  return elements;
}

Elements full_sample(const Oracle& oracle, std::uint64_t count, double terms, std::uint64_t seed) {
  const std::uint64_t size = sample_size(kTermsOfUniformSample, kLeastUniformSample, count, terms);
  if (count <= 2 * size) return all_elements(count);
  Elements sample = oracle.landmarks(seed);
  for (std::uint64_t n = 0; n < size; ++n) sample.push_back(any_below(count, seed, n));
  sort_and_unite(sample);
  return sample;
}

Elements sibling_sample(const Elements& known, std::span<const reference::Estimate> estimates,
                        std::uint64_t count, double terms, std::uint64_t seed) {
  const std::uint64_t size = sample_size(kTermsOfSiblingSample, kLeastSiblingSample, count, terms);
  if (count <= 2 * size) return all_elements(count);
  Elements with_signal;
  for (std::size_t n = 0; n < known.size(); ++n) {
    if (estimates[n].low > 0 || estimates[n].high < 0) with_signal.push_back(known[n]);
  }
  Elements sample{0, count - 1};
  for (std::uint64_t n = 0; n < size; ++n) {
    sample.push_back(n % 2 == 0 || with_signal.empty()
                         ? any_below(count, seed, n)
                         : with_signal[any_below(with_signal.size(), seed, n)]);
  }
  sort_and_unite(sample);
  return sample;
}

Elements extreme_values(const OutputView& output, std::size_t count) {
  LargestFew largest(count);
  LargestFew least(1);
  Elements elements;
  for (std::uint64_t element = 0; element < output.layout.count; ++element) {
    if (output.holds_number(element)) {
      largest.offer(output[element], element);
      least.offer(-output[element], element);
    } else if (elements.size() < count) {
      elements.push_back(element);
    }
  }
  for (const Elements& some : {largest.take(), least.take()})
    elements.insert(elements.end(), some.begin(), some.end());
  sort_and_unite(elements);
  return elements;
}

}  // namespace braggbench
