// `serve` and `view`.
#include <cstdlib>

#include <spawn.h>
#include <unistd.h>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "support/input_error.hpp"

namespace braggbench::app {
namespace {

// An option would show the token to every user of the machine.
service::ServiceOptions with_token(service::ServiceOptions options) {
  if (const char* token = std::getenv("BRAGGBENCH_TOKEN")) options.token = token;
  return options;
}

void announce(const service::Listening& listening) {
  fmt::print("{}\n", listening.url);
  std::fflush(stdout);
  say("it answers at that address until Ctrl-C or SIGTERM");
}

void open_in_browser(std::string url) {
  std::string opener = "xdg-open";
  const std::array<char*, 3> words{opener.data(), url.data(), nullptr};
  posix_spawnattr_t own_signals;
  posix_spawnattr_init(&own_signals);
  posix_spawnattr_setflags(&own_signals, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  pid_t started = 0;
  posix_spawnp(&started, words[0], nullptr, &own_signals, words.data(), environ);
  posix_spawnattr_destroy(&own_signals);
}

}  // namespace

int serve(const service::ServiceOptions& options) {
  service::serve(with_token(options), announce);
  return kSuccess;
}

int view(const ViewArguments& arguments) {
  service::ServiceOptions options = with_token(arguments.service);
  for (const std::string& input : arguments.inputs) {
    const bool is_table = std::set<std::string>{".tsv", ".csv", ".txt", ".dat", ".refl"}.contains(
        extension_of(input));
    (is_table ? options.tables : options.frames).push_back(input);
  }
  if (options.frames.empty())
    reject("view needs frames or an experiment list, and not only tables");
  const SpotCriteria& criteria = arguments.criteria;
  if (criteria.min_spot_size > criteria.max_spot_size)
    reject("--min-spot-size is above --max-spot-size, {}", criteria.max_spot_size);
  options.parameters = {
      {"global_threshold", fmt::format("{}", criteria.global_threshold / options.gain.value_or(1))},
      {"sigma_strong", fmt::format("{}", criteria.strong_sigmas)},
      {"sigma_background", fmt::format("{}", criteria.background_sigmas)},
      {"min_spot_size", std::to_string(criteria.min_spot_size)},
      {"max_spot_size", std::to_string(criteria.max_spot_size)}};
  service::serve(options, [](const service::Listening& listening) {
    announce(listening);
    const bool has_screen =
        std::getenv("DISPLAY") != nullptr || std::getenv("WAYLAND_DISPLAY") != nullptr;
    if (has_screen && isatty(STDOUT_FILENO) != 0 && !listening.has_token)
      open_in_browser(listening.url);
  });
  return kSuccess;
}

}  // namespace braggbench::app
