// The built-in port "faults". Each of its variants has one known bug, but for "none".
#pragma once

#include <vector>

#include "model/port.h"
#include "validate/status.hpp"

namespace braggbench {

inline constexpr const char* kNoFault = "none";

struct Fault {
  const char* name;         // of its variant
  const char* likely_case;  // the quick case to try first; null if all are too small to show it
  const char* description;
  Precision precision = Precision::fp64;  // the class that it claims
  const char* large_case = nullptr;       // one whose sample must catch it too
  const char* crash = nullptr;            // the error that it reports, if it gives no output
  const char* kernel = nullptr;           // the catalogue fills it in
};

const std::vector<Fault>& known_faults();
const bb_port* faults_port();

}  // namespace braggbench
