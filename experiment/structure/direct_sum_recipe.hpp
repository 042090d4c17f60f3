// All that describes a direct sum, and the problem built from it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "experiment/nanobragg/exposure.hpp"
#include "experiment/structure/atomic_model.hpp"
#include "experiment/structure/structure_recipe.hpp"

namespace braggbench {

// Seeded indices, uniform from -limit to limit.
struct GeneratedIndices {
  std::uint64_t seed = 1;
  std::uint32_t count = 1;
  double limit = 10;
  bool fractional = false;
};

struct DirectSumRecipe {
  StructureRecipe structure;
  std::optional<GeneratedModel> generated_model;  // in place of a file
  bool pack = false;
  std::optional<std::array<std::uint32_t, 3>> block;
  std::string cell_shift_file;
  std::vector<FractionalShift> cell_shifts;

  // The indices come from exactly one of these five.
  std::vector<FractionalIndex> indices;
  std::string index_file;
  std::optional<double> dmin_A;
  std::optional<GeneratedIndices> generated_indices;
  std::optional<Flags> detector_flags;  // an index for the centre of each pixel
};

struct FringeDetector {
  ExposureFacts facts;
  Detector detector;
  std::vector<double> photons_per_electron_squared;  // r_e^2 fluence Omega P, for each pixel
};

struct DirectSumInput {
  std::array<double, 6> cell{};  // angstrom and radians
  std::string space_group;
  DirectSum sum;
  std::optional<FringeDetector> fringes;
};

DirectSumInput build_direct_sum(const DirectSumRecipe& recipe, InputContext& context);

// Of sin(theta) / lambda.
double largest_s_per_A(const DirectSum& sum);

// Refuses a problem that is too large, or whose phases or factors would leave the range of numbers.
void require_within_limits(const DirectSum& sum);

}  // namespace braggbench
