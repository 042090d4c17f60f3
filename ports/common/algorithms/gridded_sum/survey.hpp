// How far the indices and the atoms reach, which decides the size of the grid.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ports/common/algorithms/direct_sum/baseline.hpp"
#include "ports/common/arithmetic/lanes.hpp"
#include "ports/common/arithmetic/steps.hpp"

namespace braggbench::ports {

// The greatest of each of six numbers.
struct Maxima {
  Vec3 first;
  Vec3 second;

  BB_INLINE void include(const Maxima& other) {
    const auto greatest = [](Vec3 a, Vec3 b) {
      return Vec3{larger(a.x, b.x), larger(a.y, b.y), larger(a.z, b.z)};
    };
    *this = {greatest(first, other.first), greatest(second, other.second)};
  }
};

// With q = H A: the moduli of its components, then |q|^2 and H's distance from a whole index.
struct IndexReach {
  bb_direct_sum problem;

  [[nodiscard]] BB_INLINE std::uint64_t count() const { return problem.index_count; }
  BB_INLINE Maxima operator()(std::uint64_t number) const {
    const Vec3 h = index_at(problem, number);
    const Vec3 q = h * as_mat3(problem.fractionalise_per_A);
    const auto fraction = [](double x) { return ::fabs(x - ::rint(x)); };
    return {{::fabs(q.x), ::fabs(q.y), ::fabs(q.z)},
            {dot(q, q), fraction(h.x) + fraction(h.y) + fraction(h.z), 0}};
  }
};

// Each atom under each placement.
struct PlacedAtoms {
  const bb_atom* atoms;
  const Placement* placements;
  std::uint32_t atom_count;
  std::uint32_t placement_count;

  [[nodiscard]] BB_INLINE std::uint64_t count() const {
    return std::uint64_t{atom_count} * placement_count;
  }
  [[nodiscard]] BB_INLINE const bb_atom& atom(std::uint32_t number) const {
    return atoms[number % atom_count];
  }
  [[nodiscard]] BB_INLINE const Placement& placement(std::uint32_t number) const {
    return placements[number / atom_count];
  }
  // A position, and its opposite.
  BB_INLINE Maxima operator()(std::uint32_t number) const {
    const Vec3 position = placement(number)(atom(number));
    return {position, -1 * position};
  }
};

struct EarlierMaxima {
  const Maxima* values;
  std::uint64_t value_count;

  [[nodiscard]] BB_INLINE std::uint64_t count() const { return value_count; }
  BB_INLINE Maxima operator()(std::uint64_t number) const { return values[number]; }
};

// On the host. The source must not be empty.
template <class Source>
Maxima maxima_of(const Source& source) {
  Maxima maxima = source(0);
  for (std::uint64_t number = 1; number < source.count(); ++number) maxima.include(source(number));
  return maxima;
}

inline constexpr int kSurveyChunk = 8;

// For each chunk of the source.
template <class Source>
struct TakeMaxima {
  Source source;
  Maxima* maxima;

  BB_STEP void operator()(std::uint64_t chunk) const {
    const auto at = [&](int n) {
      return source(smaller(chunk * kSurveyChunk + n, source.count() - 1));
    };
    Maxima greatest = at(0);
    UnrolledLanes<kSurveyChunk - 1>::each([&](int n) { greatest.include(at(n + 1)); });
    maxima[chunk] = greatest;
  }
};

// Takes the maxima wherever the problem's arrays are.
struct Surveyor {
  std::function<Maxima()> of_indices;
  std::function<Maxima(const std::vector<Placement>&)> of_positions;
};

}  // namespace braggbench::ports
