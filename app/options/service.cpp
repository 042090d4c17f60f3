// `serve` and `view`.
#include "app/options/command_line.hpp"

namespace braggbench::app {
namespace {

void add_listening(CLI::App& command, service::ServiceOptions& to) {
  command
      .add_option("--listen", to.listen,
                  "Default: " + to.listen + "; the port 0 is any that is free")
      ->type_name("[HOST:]PORT");
  command.add_flag("--no-token", to.wants_no_token,
                   "On a closed network, answer anyone beyond loopback too");
  add_repeatable(command, "--allow-host", to.host_names, "NAME",
                 "A further name of this machine, where there is no token");
  command
      .add_option("--timeout", to.timeout_s,
                  "For a request's turn, and again for its work (default: 60)")
      ->check(number_that_is("from 0.001 to 86400",
                             [](double seconds) { return seconds >= 1e-3 && seconds <= 86400; }))
      ->type_name("SECONDS");
  add_engine(command, to.engine);
}

void add_serve(CommandLine& line) {
  auto& to = line.hold<service::ServiceOptions>();
  to.listen = "127.0.0.1:1701";
  CLI::App& command =
      line.add("serve", "Score frames for a beamline, as a web service (docs/service.md)",
               "serve --root /data/visit", [&] { return serve(to); });
  command
      .add_option_function<std::string>(
          "--root", [&to](const std::string& folder) { to.root = folder; },
          "Only files in this folder are read")
      ->required()
      ->type_name("DIR");
  add_listening(command, to);
  command
      .add_option("--workers", to.workers,
                  "Processes that score (default: one a core, or 3 on a GPU)")
      ->transform(whole_number(1, 256))
      ->type_name("N");
  command.add_option("--queue", to.queue, "The most requests that wait (default: 128)")
      ->transform(whole_number(0, 400))
      ->type_name("N");
  command.add_option("--max-upload", to.most_upload_mib, "In MiB (default: 256)")
      ->transform(whole_number(0, 65536))
      ->type_name("N");
}

void add_view(CommandLine& line) {
  auto& to = line.hold<ViewArguments>();
  to.service.listen = "127.0.0.1:0";
  CLI::App& command =
      line.add("view", "Look at frames in a browser, with spots and predictions (docs/service.md)",
               "view indexed.expt spots.tsv", [&] { return view(to); });
  command
      .add_option("files", to.inputs,
                  "Frames, a campaign or a DIALS experiment list, and any tables")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  add_listening(command, to.service);
  add_positive(command, "--gain", to.service.gain,
               "Detector units for a photon (default: the panels')");
  add_spot_criteria(command, to.criteria);
}

}  // namespace

void add_service_commands(CommandLine& line) {
  add_serve(line);
  add_view(line);
}

}  // namespace braggbench::app
