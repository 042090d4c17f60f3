#include "app/console.hpp"

#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

#include "reports/escape.hpp"

namespace braggbench::app {

void say(std::string_view message) {
  clear_progress();
  std::fflush(stdout);
  fmt::print(stderr, "braggbench: {}\n", printable(message));
}

void say_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say("warning: " + warning);
}

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K{:.76}", printable(text));
}

void clear_progress() { show_progress(""); }

}  // namespace braggbench::app
