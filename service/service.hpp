// The web service behind `serve` and `view`. docs/service.md describes it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "api/braggbench.hpp"

namespace braggbench::service {

// Names and values, as a request gives them.
using Parameters = std::vector<std::pair<std::string, std::string>>;

struct ServiceOptions {
  std::string listen;  // [HOST:]PORT
  std::string token;   // if empty, one is drawn where one is needed
  bool wants_no_token = false;
  std::vector<std::string> host_names;
  EngineOptions engine;
  std::uint32_t workers = 0;  // 0 to suit the port
  std::uint32_t queue = 128;
  double timeout_s = 60;
  std::uint32_t most_upload_mib = 256;

  // Of `serve`.
  std::filesystem::path root;

  // Of `view`.
  std::vector<std::string> frames;
  std::vector<std::string> tables;
  std::optional<double> gain;
  Parameters parameters;
};

struct Listening {
  std::string url;  // of the page, with any token
  bool has_token = false;
};

// Returns after SIGTERM, SIGINT or SIGHUP, once the requests in flight are answered. Call it before
// any thread starts.
void serve(const ServiceOptions& options, const std::function<void(const Listening&)>& on_start);

// The service starts the program with this one argument, and the program must then call `work`.
inline constexpr std::string_view kWorkerArgument = "--work-for-service";
void work();

}  // namespace braggbench::service
