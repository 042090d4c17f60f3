// What the harness knows of a problem, whichever kernel it is for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace braggbench {

enum class ElementType { float64, uint32 };

struct OutputLayout {
  ElementType type = ElementType::float64;
  std::uint64_t count = 0;
  bool varies = false;  // then `count` is only the most that it can be

  [[nodiscard]] std::size_t element_bytes() const {
    return type == ElementType::float64 ? sizeof(double) : sizeof(std::uint32_t);
  }
  [[nodiscard]] std::size_t size_bytes() const { return count * element_bytes(); }
};

// The size of a problem as its formula states it, whatever a port skips or factorises.
struct NominalWork {
  double count = 0;
  std::string unit;
};

// Owns a problem's arrays and the C struct that points into them, so it cannot be copied.
class Problem {
 public:
  Problem() = default;
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  [[nodiscard]] virtual std::string kernel() const = 0;
  // The struct of the kernel's C header.
  [[nodiscard]] virtual const void* c_struct() const = 0;
  [[nodiscard]] virtual std::vector<OutputLayout> outputs() const = 0;
  [[nodiscard]] virtual NominalWork work() const = 0;
};

}  // namespace braggbench
