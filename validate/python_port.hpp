// The functions of a Python file behind the port interface, so that they are examined and timed as
// any port is.
#pragma once

#include <filesystem>

#include "model/port.h"

namespace braggbench {

// Once in a process, which must be a port's child. The table's functions throw their errors, since
// a traceback does not fit a bb_text.
const bb_port* python_port(const std::filesystem::path& file);

}  // namespace braggbench
