// What the problems of all kernels have in common.
//
// A problem, such as Simulation, is a plain value that owns its arrays. Its view() lends them as
// the C struct that a port is given. A view is good until its problem is changed, moved or
// destroyed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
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

// A C struct, together with the other structs that it points to.
template <class CStruct>
class View : public CStruct {
 public:
  explicit View(const CStruct& settings = {}) : CStruct(settings) {
    this->struct_size = sizeof(CStruct);
  }

  // Returns a part that lasts as long as this view or any copy of it.
  template <class Part, class... Arguments>
  Part* make(Arguments&&... arguments) {
    const auto part = std::make_shared<Part>(std::forward<Arguments>(arguments)...);
    parts_.push_back(part);
    return part.get();
  }
  template <class Part>
  Part* keep(Part part) {
    return make<Part>(std::move(part));
  }

 private:
  std::vector<std::shared_ptr<void>> parts_;
};

// The C structs count most lists in 32 bits.
template <class List>
std::uint32_t count_of(const List& list) {
  return static_cast<std::uint32_t>(list.size());
}

}  // namespace braggbench
