// What the service has done, for Prometheus and for its own page. Any thread may add to it.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <mutex>

#include "service/channel.hpp"

namespace braggbench::service {

class Metrics {
 public:
  void add_request(std::string_view route, int status, double seconds);
  void add_frames(std::uint64_t scored, std::uint64_t failed);

  [[nodiscard]] std::string text(std::uint64_t in_flight, std::uint64_t workers,
                                 std::uint64_t lost_workers) const;

 private:
  static constexpr std::array kBucketEndsS{0.005, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0};

  struct Route {
    std::map<int, std::uint64_t> by_status;
    std::array<std::uint64_t, kBucketEndsS.size()> within{};
    std::uint64_t count = 0;
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Route> routes_;
  std::uint64_t scored_frames_ = 0;
  std::uint64_t failed_frames_ = 0;
};

// The latest frames that were scored.
class ScoreLog {
 public:
  struct Request {
    std::string file;        // empty for an upload
    std::string parameters;  // as JSON
  };

  void add(const std::shared_ptr<const Request>& request, std::uint64_t frame, std::uint64_t spots,
           double dmin_A);
  // Those from the number `first` on, and the number of the next to come.
  [[nodiscard]] Json since(std::uint64_t first) const;

 private:
  struct Score {
    std::shared_ptr<const Request> request;
    std::uint64_t frame;
    std::uint64_t spots;
    double dmin_A;
  };

  mutable std::mutex mutex_;
  std::deque<Score> scores_;
  std::uint64_t next_ = 0;
};

}  // namespace braggbench::service
