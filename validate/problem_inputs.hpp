// The memory that a port is given with a problem: its C struct and all that this points to.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/experiment.h"
#include "model/frames.h"

namespace braggbench {

struct InputPart {
  const char* name;  // as in the kernel's header
  std::span<std::byte> bytes;
  std::vector<std::size_t> pointer_offsets{};  // where it holds addresses and not values
};

struct ProblemInputs {
  // Adds `count` structs or numbers. `pointers` are those members of the first that hold addresses.
  template <class Struct, class... Pointer>
  void add(const char* name, const Struct* first, std::size_t count, const Pointer&... pointers) {
    if (first == nullptr) return;
    // The cast is sound, since no problem holds its arrays as constants.
    const std::span bytes = std::as_writable_bytes(std::span(const_cast<Struct*>(first), count));
    parts.push_back({name,
                     bytes,
                     {static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&pointers) -
                                               bytes.data())...}});
  }

  // Adds the array that may lie in a port's buffer instead, and that any algorithm reads whole.
  template <class Element>
  void add_image(const char* name, const bb_input& input, std::size_t count) {
    if (input.host == nullptr) return;
    add(name, static_cast<const Element*>(input.host), count);
    image = const_cast<bb_input*>(&input);
    image_bytes = parts.back().bytes;
    least_read_bytes = image_bytes.size();
  }

  [[nodiscard]] double size_bytes() const;
  // Takes the values of a problem of the same sizes, and keeps its own addresses.
  void copy_values_from(const ProblemInputs& other) const;
  void clear_values() const;

  std::vector<InputPart> parts;
  bb_input* image = nullptr;
  std::span<std::byte> image_bytes;
  std::size_t least_read_bytes = 0;       // by any algorithm, in one run
  const bb_frames* frames = nullptr;      // if the kernel analyses frames
  const bb_detector* detector = nullptr;  // if its output is an image
};

}  // namespace braggbench
