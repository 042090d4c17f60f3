#include "campaign/watchdog.hpp"

#include <cstdlib>
#include <utility>

#include <fmt/core.h>

namespace braggbench {

Watchdog::Watchdog(std::function<void(const std::string&)> complain)
    : complain_(std::move(complain)), thread_([this] { watch(); }) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    is_dismissed_ = true;
  }
  dismissal_.notify_one();
  thread_.join();
}

void Watchdog::allow(double seconds, std::string activity) {
  const std::lock_guard lock(mutex_);
  since_ = Clock::now();
  allowed_s_ = seconds;
  activity_ = std::move(activity);
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  while (
      !dismissal_.wait_for(lock, std::chrono::milliseconds(250), [&] { return is_dismissed_; })) {
    const std::chrono::duration<double> waited = Clock::now() - since_;
    if (activity_.empty() || waited.count() < allowed_s_) continue;
    complain_(fmt::format("gave up {} after {:.1f} s (--timeout)", activity_, waited.count()));
    std::_Exit(1);
  }
}

}  // namespace braggbench
