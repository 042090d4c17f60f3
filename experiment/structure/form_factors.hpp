// The scattering factors of a structure's species: IT92, ions, f' and f''.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/direct_sum.hpp"
#include "support/input_context.hpp"

namespace braggbench {

struct FormFactorRecipe {
  std::string ion_file;             // rows of a label such as Ca2+, a1 ... a4, b1 ... b4 and c
  std::optional<double> energy_eV;  // for f' and f'' from the table
  // ELEMENT:F_PRIME:F_DOUBLE_PRIME; these override the energy's.
  std::vector<std::string> anomalous;
};

// Fills in the coefficients, and notes the f' and f'' in the context. A species whose ion is not in
// the file becomes neutral.
void assign_form_factors(const FormFactorRecipe& recipe, Structure& structure,
                         InputContext& context);

// Beyond their fit the coefficients give wrong form factors, and some give negative ones.
void require_fitted_range(double s_per_A);

}  // namespace braggbench
