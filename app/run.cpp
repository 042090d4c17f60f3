#include "app/harness_command.hpp"

namespace braggbench::app {

int run(const HarnessArguments& arguments) {
  const std::filesystem::path folder = arguments.folder;
  HarnessOptions options = harness_options(arguments);
  options.timing = arguments.timing;
  return run_and_report(options,
                        {folder / "result.json", folder / "junit.xml", folder / "report.html",
                         folder, arguments.reproducer_folder},
                        {{}, arguments.timing.history_folder});
}

}  // namespace braggbench::app
