// All that libbraggbench-reference exports.
#include "model/reference.h"
#include "runtime/reference_port/reference_port.hpp"

const bb_port* bb_reference_port() { return braggbench::reference_port(); }
