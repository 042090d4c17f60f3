#include "app/harness_command.hpp"

namespace braggbench::app {

int bench(const HarnessArguments& arguments) {
  HarnessOptions options = harness_options(arguments);
  options.timing = arguments.timing;
  options.selection.base_ports = arguments.timing.base_ports;
  if (arguments.peer == "gemmi") {
    options.selection.required_ports.push_back(arguments.peer);
  } else if (!arguments.peer.empty()) {
    options.peer = parse_peer(arguments.peer, arguments.peer_precision);
  }
  return run_and_report(options, {arguments.json_file, {}, {}, {}, arguments.reproducer_folder},
                        {arguments.timing.base_json_file, arguments.timing.history_folder});
}

}  // namespace braggbench::app
