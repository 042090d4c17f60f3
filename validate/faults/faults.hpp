// The built-in port "faults". Each of its variants has one known bug, but for "none".
#pragma once

#include <vector>

#include "model/port.h"
#include "runtime/status.hpp"

namespace braggbench {

inline constexpr const char* kNoFault = "none";

struct Fault {
  const char* name;  // of its variant
  const char* likely_case =
      nullptr;  // the quick case to try first; null if all are too small to show it
  const char* description = nullptr;
  Precision precision = Precision::fp64;  // the class that it claims
  const char* large_case = nullptr;       // one whose sample must catch it too
  const char* crash = nullptr;            // the error that it reports, if it gives no output
  const char* kernel = nullptr;           // the catalogue fills it in
  std::uint32_t repeats = 1;              // as --repeat
  bool is_timed = false;  // its answers are right, and it shows only in the times of its steps
};

const std::vector<Fault>& known_faults();
const bb_port* faults_port();

}  // namespace braggbench
