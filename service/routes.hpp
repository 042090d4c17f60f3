// What the service answers, apart from HTTP. Each throws a Refusal, or for a bad request an
// InputError.
#pragma once

#include "service/metrics.hpp"
#include "service/parameters.hpp"
#include "service/worker_pool.hpp"
#include "support/files.hpp"

namespace braggbench::service {

struct Answer {
  std::string body;
  std::string type = "application/json";
};

class Routes {
 public:
  // It starts the workers, and refuses a port or files that cannot be used.
  explicit Routes(const ServiceOptions& options);

  // Holds one of the places of the requests that need a worker.
  [[nodiscard]] std::shared_ptr<void> admit();
  [[nodiscard]] std::size_t places() const { return scorers_.size() + options_.queue; }

  Answer score_for_dials(const std::string& name, const Parameters& parameters);
  Answer score_file(Parameters parameters);
  // Where the body of a request may be put, for the next.
  [[nodiscard]] std::filesystem::path upload_path() const;
  Answer score_upload(const std::filesystem::path& file, Parameters parameters);
  Answer view(const std::string& part, Parameters parameters);
  Answer scores(Parameters parameters) const;
  Answer health() const;
  Answer metrics_text() const;

  Metrics metrics;

 private:
  struct PortFacts {
    std::string name;
    bool prefers_batches = false;
  };

  [[nodiscard]] Json setup(std::size_t workers) const;
  [[nodiscard]] PortFacts probe_port() const;
  [[nodiscard]] std::size_t scorer_count() const;
  [[nodiscard]] std::vector<std::string> files_named(const std::optional<std::string>& name) const;
  Answer score_range(const std::vector<std::string>& files, const std::string& name,
                     Parameters parameters);
  // Returns whether the frame was scored.
  bool note_score(const std::shared_ptr<const ScoreLog::Request>& request, const Json& score);

  ServiceOptions options_;
  TemporaryFolder uploads_;
  PortFacts port_;
  WorkerPool scorers_;
  // One worker each, which keeps the frame that is shown. Slow overlays do not hold up tiles.
  WorkerPool painter_;
  WorkerPool analyst_;
  ScoreLog log_;
  std::atomic<std::size_t> in_flight_ = 0;
};

}  // namespace braggbench::service
