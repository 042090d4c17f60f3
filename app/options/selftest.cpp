#include "app/options/command_line.hpp"

namespace braggbench::app {

void add_selftest_command(CommandLine& /*line*/) {}

}  // namespace braggbench::app
