#include "experiment/structure/hall_symbol.hpp"

#include <gemmi/symmetry.hpp>

namespace braggbench {

bool is_hall_symbol(const std::string& symbol) {
  try {
    return gemmi::symops_from_hall(symbol.c_str()).order() > 0;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::function<bool(const Miller&)> absence_rule(const std::string& hall_symbol) {
  return [operations = gemmi::symops_from_hall(hall_symbol.c_str())](const Miller& index) {
    return operations.is_systematically_absent(index);
  };
}

}  // namespace braggbench
