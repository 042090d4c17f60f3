// gemmi's own direct sum behind the port interface: a peer to judge and time beside our ports.
#pragma once

#include "model/port.h"

namespace braggbench {

const bb_port* gemmi_port();

}  // namespace braggbench
