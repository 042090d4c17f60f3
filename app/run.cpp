#include "app/harness_command.hpp"

namespace braggbench::app {

int run(const HarnessArguments& arguments) {
  const std::filesystem::path folder = arguments.folder;
  return run_and_report(
      {arguments.selection, arguments.judge, arguments.timing, {}},
      {folder / "result.json", folder / "junit.xml", folder / "report.html", folder},
      {{}, arguments.timing.history_folder});
}

}  // namespace braggbench::app
