// Room for a port's output that shows unwritten elements and writes past either end.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "validate/problem.hpp"
#include "validate/shared_memory.hpp"

namespace braggbench {

// Repeated, this is a NaN that no arithmetic produces.
inline constexpr std::uint32_t kPoison = 0xFFF5A5A5;

// An output of any element type, read as doubles.
struct OutputView {
  OutputLayout layout;
  const void* data = nullptr;

  [[nodiscard]] double operator[](std::uint64_t element) const {
    return layout.type == ElementType::float64 ? static_cast<const double*>(data)[element]
                                               : static_cast<const std::uint32_t*>(data)[element];
  }

  [[nodiscard]] bool is_unwritten(std::uint64_t element) const {
    constexpr std::uint64_t kTwice = std::uint64_t{kPoison} << 32U | kPoison;
    const std::size_t size = layout.element_bytes();
    return std::memcmp(static_cast<const std::byte*>(data) + element * size, &kTwice, size) == 0;
  }

  [[nodiscard]] bool holds_number(std::uint64_t element) const {
    return std::isfinite((*this)[element]) && !is_unwritten(element);
  }
};

class GuardedOutput {
 public:
  static constexpr std::size_t kGuardBytes = std::size_t{1} << 16U;

  explicit GuardedOutput(OutputLayout layout)
      : layout_(layout), memory_(layout.size_bytes() + 2 * kGuardBytes) {}

  [[nodiscard]] std::byte* data() const { return memory_.data() + kGuardBytes; }
  [[nodiscard]] std::size_t size_bytes() const { return view().layout.size_bytes(); }
  // For one whose size varies, with the most that it can be.
  [[nodiscard]] const OutputLayout& layout() const { return layout_; }
  [[nodiscard]] bool varies() const { return layout_.varies; }
  [[nodiscard]] OutputView view() const {
    return {{layout_.type, varies() ? std::min(count(), layout_.count) : layout_.count}, data()};
  }
  // The output together with the guard before it and the guard after it.
  [[nodiscard]] std::span<std::byte> whole() const {
    return {memory_.data(), varies() ? size_bytes() + 2 * kGuardBytes : memory_.size_bytes()};
  }

  // For an output whose size varies.
  void resize(std::uint64_t size_bytes) const { count() = size_bytes / layout_.element_bytes(); }

  // Whether a program's values came through a file of float32.
  [[nodiscard]] bool& was_float32() const { return facts().was_float32; }

  void poison() const { std::fill_n(words(whole()).begin(), words(whole()).size(), kPoison); }

  [[nodiscard]] bool guards_are_intact() const {
    return is_poison(whole().first(kGuardBytes)) &&
           is_poison(whole().subspan(kGuardBytes + size_bytes()));
  }

  static bool is_poison(std::span<std::byte> bytes) {
    const std::span<std::uint32_t> all = words(bytes);
    return std::all_of(all.begin(), all.end(), [](std::uint32_t word) { return word == kPoison; });
  }

 private:
  static std::span<std::uint32_t> words(std::span<std::byte> bytes) {
    return {reinterpret_cast<std::uint32_t*>(bytes.data()), bytes.size() / sizeof(std::uint32_t)};
  }

  struct Facts {
    std::uint64_t count;
    bool was_float32;
  };

  [[nodiscard]] Facts& facts() const { return *reinterpret_cast<Facts*>(shared_facts_.data()); }
  [[nodiscard]] std::uint64_t& count() const { return facts().count; }

  OutputLayout layout_;
  SharedMemory memory_;
  SharedMemory shared_facts_{sizeof(Facts)};
};

using GuardedOutputs = std::deque<GuardedOutput>;

inline GuardedOutputs outputs_for(const Problem& problem) {
  GuardedOutputs outputs;
  for (const OutputLayout& layout : problem.outputs()) outputs.emplace_back(layout);
  return outputs;
}

inline std::vector<OutputView> views_of(const GuardedOutputs& outputs) {
  std::vector<OutputView> views;
  views.reserve(outputs.size());
  for (const GuardedOutput& output : outputs) views.push_back(output.view());
  return views;
}

inline std::string hash_of(const GuardedOutputs& outputs) {
  std::string hashes;
  for (const GuardedOutput& output : outputs)
    hashes += hash_of({reinterpret_cast<const char*>(output.data()), output.size_bytes()});
  return hashes;
}

}  // namespace braggbench
