#include "app/harness_command.hpp"

namespace braggbench::app {

int validate(const HarnessArguments& arguments) {
  return run_and_report({arguments.selection, arguments.judge, {}, {}},
                        {arguments.json_file, arguments.junit_file, {}, {}});
}

}  // namespace braggbench::app
