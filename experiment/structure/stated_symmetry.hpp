// A space group from what a file says of it: its operators, else its Hall symbol, else its name.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/direct_sum.h"

namespace braggbench {

struct StatedSymmetry {
  std::string name;
  std::string hall{};
  std::vector<std::string> operators{};  // such as -x,y+1/2,-z
  // These two only choose between the origins of a name.
  char origin_choice = 0;                   // '1' or '2'
  std::vector<std::string> origin_hints{};  // operators in remarks, which outlive an edited name
};

struct Symmetry {
  std::string symbol;  // with its setting; empty if the tables lack that setting
  std::vector<bb_operator> operators;
};

// The cell, in radians, tells rhombohedral axes from hexagonal ones. Errors name `source`.
Symmetry resolve_symmetry(const StatedSymmetry& stated, const std::array<double, 6>& cell,
                          const std::string& source);

// By its number in the International Tables, from 1 to 230.
std::vector<bb_operator> operators_of_group(int number);

}  // namespace braggbench
