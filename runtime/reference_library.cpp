// All that libbraggbench-reference exports.
#include "model/reference.h"
#include "runtime/built_in_ports.hpp"

const bb_port* bb_reference_port() { return braggbench::reference_port(); }
