// The reference behind the port interface, so that `--port reference` works wherever a port does.
#pragma once

#include "model/port.h"

namespace braggbench {

const bb_port* reference_port();

}  // namespace braggbench
