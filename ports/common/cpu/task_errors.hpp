// An exception that left a parallel region would end the process, so it waits here for its end.
#pragma once

#include <cstdint>
#include <exception>
#include <mutex>

namespace braggbench::ports {

// Keeps the exception of the lowest task, so that it does not depend on the threads.
class TaskErrors {
 public:
  template <class Task, class Number>
  void attempt(const Task& task, Number number) {
    try {
      task(number);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (number > first_failed_) return;
      first_failed_ = number;
      error_ = std::current_exception();
    }
  }

  void throw_first() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  std::uint64_t first_failed_ = UINT64_MAX;
  std::exception_ptr error_;
};

}  // namespace braggbench::ports
