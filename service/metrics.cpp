#include "service/metrics.hpp"

#include <fmt/format.h>

namespace braggbench::service {

void Metrics::add_request(std::string_view route, int status, double seconds) {
  const std::lock_guard lock(mutex_);
  Route& own = routes_[std::string(route)];
  ++own.by_status[status];
  ++own.count;
  own.seconds += seconds;
  for (std::size_t n = 0; n < kBucketEndsS.size(); ++n)
    own.within[n] += seconds <= kBucketEndsS[n] ? 1 : 0;
}

void Metrics::add_frames(std::uint64_t scored, std::uint64_t failed) {
  const std::lock_guard lock(mutex_);
  scored_frames_ += scored;
  failed_frames_ += failed;
}

std::string Metrics::text(std::uint64_t in_flight, std::uint64_t workers,
                          std::uint64_t lost_workers) const {
  std::string text;
  std::string_view family;
  const auto begin = [&](std::string_view name, std::string_view type, std::string_view help) {
    family = name;
    text += fmt::format("# HELP braggbench_{0} {2}\n# TYPE braggbench_{0} {1}\n", name, type, help);
  };
  const auto add = [&](const std::string& ending, auto value) {
    text += fmt::format("braggbench_{}{} {}\n", family, ending, value);
  };

  const std::lock_guard lock(mutex_);
  begin("requests_total", "counter", "Requests that were answered.");
  for (const auto& [name, route] : routes_) {
    for (const auto& [status, count] : route.by_status)
      add(fmt::format(R"({{route="{}",status="{}"}})", name, status), count);
  }
  begin("request_seconds", "histogram", "The time until the answer was ready.");
  for (const auto& [name, route] : routes_) {
    for (std::size_t n = 0; n < kBucketEndsS.size(); ++n)
      add(fmt::format(R"(_bucket{{route="{}",le="{}"}})", name, kBucketEndsS[n]), route.within[n]);
    add(fmt::format(R"(_bucket{{route="{}",le="+Inf"}})", name), route.count);
    add(fmt::format(R"(_sum{{route="{}"}})", name), route.seconds);
    add(fmt::format(R"(_count{{route="{}"}})", name), route.count);
  }
  begin("frames_total", "counter", "Frames that were to be scored.");
  add(R"({outcome="scored"})", scored_frames_);
  add(R"({outcome="failed"})", failed_frames_);
  begin("requests_in_flight", "gauge", "Requests that have a worker, or wait for one.");
  add("", in_flight);
  begin("workers", "gauge", "Processes that score frames.");
  add("", workers);
  begin("lost_workers_total", "counter", "Those that crashed or ran out of time.");
  add("", lost_workers);
  return text;
}

void ScoreLog::add(const std::shared_ptr<const Request>& request, std::uint64_t frame,
                   std::uint64_t spots, double dmin_A) {
  constexpr std::size_t kMostScores = 20'000;
  const std::lock_guard lock(mutex_);
  scores_.push_back({request, frame, spots, dmin_A});
  ++next_;
  if (scores_.size() > kMostScores) scores_.pop_front();
}

Json ScoreLog::since(std::uint64_t first) const {
  std::unique_lock lock(mutex_);
  const std::uint64_t count = std::min(next_ - std::min(first, next_), scores_.size());
  const std::vector<Score> latest(scores_.end() - static_cast<std::ptrdiff_t>(count),
                                  scores_.end());
  Json answer{{"next", next_}, {"scores", Json::array()}};
  lock.unlock();
  for (const Score& score : latest) {
    answer["scores"].push_back({{"file", score.request->file},
                                {"parameters", score.request->parameters},
                                {"frame", score.frame},
                                {"spots", score.spots},
                                {"d_min", score.dmin_A}});
  }
  return answer;
}

}  // namespace braggbench::service
