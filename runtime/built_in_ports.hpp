// The ports that need no file, so that `--port reference` works wherever a port does.
#pragma once

#include "model/port.h"

namespace braggbench {

const bb_port* reference_port();

// gemmi's own direct sum: a peer to judge and time beside our ports.
const bb_port* gemmi_port();

}  // namespace braggbench
