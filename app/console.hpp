// Messages and progress on standard error.
#pragma once

#include <chrono>
#include <future>
#include <string>
#include <string_view>
#include <vector>

namespace braggbench::app {

void say(std::string_view message);
void say_warnings(const std::vector<std::string>& warnings);

// One line that the next message or progress line replaces. Shown only on a terminal.
void show_progress(std::string_view text);
void clear_progress();

// Returns work(). A port gives no sign of how far it is, so this shows the time that has passed,
// unless `activity` is empty.
template <class Work>
auto with_progress(const std::string& activity, Work work) {
  auto result = std::async(std::launch::async, work);
  for (int seconds = 1; result.wait_for(std::chrono::seconds(1)) != std::future_status::ready;
       ++seconds) {
    if (!activity.empty()) show_progress(activity + ": " + std::to_string(seconds) + " s");
  }
  clear_progress();
  return result.get();
}

}  // namespace braggbench::app
