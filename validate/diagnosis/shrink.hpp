// Finds a smaller and plainer problem that still fails.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "validate/problem.hpp"

namespace braggbench {

struct Shrunk {
  SharedProblem problem;
  std::vector<std::string> sizes;     // those above 1, such as "33 columns"
  std::vector<std::string> features;  // that are left
  bool is_finished = false;           // then no single step further still fails
};

// Cuts sizes and removes features for as long as `fails` holds, or until the seconds are spent.
Shrunk shrink(SharedProblem failing, const std::function<bool(const Problem&)>& fails,
              double most_seconds);

}  // namespace braggbench
