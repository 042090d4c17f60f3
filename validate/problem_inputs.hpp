// The memory that a port is given with a problem: its C struct and all that this points to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/frames.h"
#include "model/problem.hpp"

namespace braggbench {

struct InputPart {
  const char* name;  // as in the kernel's header
  std::span<std::byte> bytes;
  std::vector<std::size_t> pointer_offsets{};  // where it holds addresses and not values
};

struct ProblemInputs {
  // `problem` is the struct of the kernel's header.
  ProblemInputs(std::string_view kernel, const void* problem);
  explicit ProblemInputs(const Problem& problem)
      : ProblemInputs(problem.kernel(), problem.c_struct()) {}

  [[nodiscard]] double size_bytes() const;
  // Takes the values of a problem of the same sizes, and keeps its own addresses.
  void copy_values_from(const ProblemInputs& other) const;
  void clear_values() const;
  // How often a streamed frame has been asked for.
  [[nodiscard]] std::uint64_t frames_read() const;

  std::vector<InputPart> parts;
  // The array that may lie in a port's buffer instead, if the problem has one.
  bb_input* image = nullptr;
  std::span<std::byte> image_bytes;
  const bb_frames* frames = nullptr;
};

// The size of the reference's work on a problem: its nominal terms, or the pixels of its frames.
double reference_terms(const Problem& problem);

}  // namespace braggbench
