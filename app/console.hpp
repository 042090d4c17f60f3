// Messages and progress on standard error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace braggbench::app {

void say(std::string_view message);
void say_warnings(const std::vector<std::string>& warnings);

// One line that the next message or progress line replaces. Shown only on a terminal.
void show_progress(std::string_view text);
void clear_progress();

}  // namespace braggbench::app
