// The processes that read files and run the port. One may crash or hang, and is then replaced.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "service/channel.hpp"

namespace braggbench::service {

using Deadline = std::chrono::steady_clock::time_point;
Deadline deadline_in(double seconds);

class WorkerProcess;

class WorkerPool {
 public:
  // Each worker first gets `setup`, and starts when it is first needed.
  WorkerPool(Json setup, std::size_t count, double timeout_s);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  // Requests get their turns in order. One may wait until the deadline, and then take the whole
  // timeout. It throws a Refusal, also for the worker's own.
  Json ask(const Json& request, Deadline turn_by);
  // Before any request, it has every worker answer this one.
  void warm_up(const Json& request);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint64_t lost_count() const { return lost_; }

 private:
  using Seat = std::unique_ptr<WorkerProcess>;  // null until its worker starts

  Seat take_seat(Deadline turn_by);
  void give_back(Seat seat);
  Json ask_in(Seat& seat, const Json& request, double timeout_s);

  Json setup_;
  std::size_t size_;
  double timeout_s_;
  std::mutex mutex_;
  std::vector<Seat> free_;  // the last is the warmest
  std::list<std::condition_variable> waiting_;
  std::atomic<std::uint64_t> lost_ = 0;
};

}  // namespace braggbench::service
