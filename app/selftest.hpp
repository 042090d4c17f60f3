// The command that puts known faults through the gate. It returns the program's exit status.
#pragma once

#include <optional>
#include <string>

namespace braggbench::app {

struct SelftestArguments {
  std::optional<std::string> json_file;
};

int selftest(const SelftestArguments& arguments);

}  // namespace braggbench::app
