// A witness is a second, fast solution of a problem by one of our own fp64 variants. It shows the
// judge which elements to put before the reference, and never decides against a port itself.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "validate/guarded_output.hpp"

namespace braggbench {

struct Witness {
  std::string name;  // PORT:VARIANT
  // Throws a PortError if it cannot.
  std::function<void(const Problem& problem, const GuardedOutputs& outputs)> solve;
};

// Those to try for a problem of so many terms, best first.
using WitnessList = std::function<std::vector<Witness>(double terms)>;

// What made the output that is to be judged. Both names are empty for a file.
struct OutputSource {
  std::string port;
  std::string variant;
  bool is_gpu = false;
  int device = 0;
};

// Never the source itself. They solve in child processes, so the caller must have loaded no port.
WitnessList witnesses_for(const OutputSource& source);

}  // namespace braggbench
