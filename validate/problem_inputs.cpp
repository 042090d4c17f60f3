#include "validate/problem_inputs.hpp"

#include <algorithm>
#include <cstring>

namespace braggbench {
namespace {

// Calls write(offset, size) for each stretch of the part that holds no address.
template <class Write>
void for_each_stretch_of_values(const InputPart& part, const Write& write) {
  std::vector<std::size_t> ends = part.pointer_offsets;
  std::sort(ends.begin(), ends.end());
  ends.push_back(part.bytes.size());
  std::size_t start = 0;
  for (const std::size_t end : ends) {
    if (end > start) write(start, end - start);
    start = end + sizeof(void*);
  }
}

}  // namespace

double ProblemInputs::size_bytes() const {
  double total = 0;
  for (const InputPart& part : parts) total += static_cast<double>(part.bytes.size());
  return total;
}

void ProblemInputs::copy_values_from(const ProblemInputs& other) const {
  for (std::size_t n = 0; n < parts.size(); ++n) {
    for_each_stretch_of_values(parts[n], [&](std::size_t offset, std::size_t size) {
      std::memcpy(&parts[n].bytes[offset], &other.parts.at(n).bytes[offset], size);
    });
  }
}

void ProblemInputs::clear_values() const {
  for (const InputPart& part : parts) {
    for_each_stretch_of_values(part, [&](std::size_t offset, std::size_t size) {
      std::memset(&part.bytes[offset], 0, size);
    });
  }
}

}  // namespace braggbench
