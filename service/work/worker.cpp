// A worker's life: it gets its setup, and then answers one request after the other.
#include <list>

#include <unistd.h>

#include "api/captures/frame_batches.hpp"
#include "formats/hdf5/hdf5_links.hpp"
#include "service/refusal.hpp"
#include "service/work/scorer.hpp"
#include "service/work/shown_frames.hpp"
#include "support/confinement.hpp"

namespace braggbench::service {
namespace {

namespace fs = std::filesystem;

// The service's open connections must not stay open here.
void close_inherited_files() {
  std::vector<int> numbers;
  for (const fs::path& link : fs::directory_iterator("/proc/self/fd"))
    numbers.push_back(std::stoi(link.filename()));
  for (const int number : numbers) {
    if (number > STDERR_FILENO) close(number);
  }
}

class Worker {
 public:
  explicit Worker(Json setup) : setup_(std::move(setup)) {
    if (setup_["gain"] > 0) gain_ = setup_["gain"].get<double>();
    const std::string root = setup_["root"];
    if (root.empty()) return;
    confine_inputs({root, setup_["uploads"].get<std::string>(),
                    installation_root() / "share/braggbench/tables"});
    hdf5::open_linked_files_ourselves();
  }

  Json reply_to(const Json& request) {
    const auto refusal = [](int status, const std::string& reason) {
      return Json{{"status", status}, {"refusal", reason}};
    };
    Json reply;
    try {
      reply = answer(request);
    } catch (const InputError& error) {
      reply = refusal(kUnreadable, error.what());
    } catch (const fs::filesystem_error& error) {
      reply = refusal(kUnreadable, error.what());
    } catch (const std::exception& error) {
      reply = refusal(kFailed, error.what());
    }
    const std::optional<std::string> trespass = take_trespass();
    if (trespass) open_.clear();
    return trespass ? refusal(kForbidden, *trespass) : reply;
  }

 private:
  struct Open {
    Open(const FrameFiles& files, std::optional<double> gain) : series(files, gain) {}

    FrameSeries series;
    std::optional<ShownFrames> shown;
  };

  const WorkingPort& port() {
    if (!port_)
      port_.emplace(setup_["port"], SpotFinding::kKernel,
                    DeviceChoice{setup_["device"], setup_["threads"]});
    return *port_;
  }

  Json answer(const Json& request) {
    if (request["task"] == "port")
      return {{"name", port().session().port().name}, {"prefers_batches", prefers_batches(port())}};
    const auto names = request["files"].get<std::vector<std::string>>();
    FrameFiles files(names.begin(), names.end());
    if (files.size() == 1 && is_regular_file(files[0] / "master.h5")) files[0] /= "master.h5";

    // The files behind a master file or a list may have grown since it was opened. So only a new
    // look can count the frames, or refuse one.
    const auto kept =
        std::ranges::find_if(open_, [&](const Open& open) { return open.series.files() == files; });
    if (kept != open_.end()) {
      open_.splice(open_.begin(), open_, kept);
      try {
        if (request["task"] != "count" && kept->series.is_current()) {
          Json reply = answer_with(*kept, request);
          const auto has_failed = [](const Json& score) { return score.contains("error"); };
          if (!reply.contains("scores") ||
              std::none_of(reply["scores"].begin(), reply["scores"].end(), has_failed))
            return reply;
        }
      } catch (const InputError&) {
        if (request["task"] == "view" && !inputs_are_confined()) throw;
      }
      open_.pop_front();
    }
    constexpr std::size_t kMostOpen = 4;
    if (open_.size() == kMostOpen) open_.pop_back();
    return answer_with(open_.emplace_front(files, gain_), request);
  }

  Json answer_with(Open& open, const Json& request) {
    const std::string task = request["task"];
    if (task == "count") return {{"frames", open.series.size()}};
    if (task == "open" || task == "view") {
      if (!open.shown)
        open.shown.emplace(open.series, gain_, setup_["tables"].get<std::vector<std::string>>());
      if (task == "view")
        return open.shown->part(request["part"], request["parameters"],
                                [this]() -> const WorkingPort& { return port(); });
      // A lone frame that cannot be read leaves nothing to show.
      return open.series.size() > 1 ? Json::object()
                                    : open.shown->part("frame", {{"frame", "1"}}, {});
    }
    Scorer scorer(port(), open.series, scoring_from(request["parameters"]), pixels_);
    if (task == "score together") return scorer.together(request["name"]);
    return scorer.each_frame(request["first"].get<std::uint64_t>() - 1, request["count"],
                             request["with_spots"]);
  }

  Json setup_;
  std::optional<double> gain_;
  std::optional<WorkingPort> port_;
  std::list<Open> open_;  // the latest first
  std::vector<std::int32_t> pixels_;
};

}  // namespace

void work() {
  close_inherited_files();
  std::optional<Json> setup = receive_message(STDIN_FILENO);
  if (!setup) return;
  Worker worker(*std::move(setup));
  while (const std::optional<Json> request = receive_message(STDIN_FILENO)) {
    if (!send_message(STDIN_FILENO, worker.reply_to(*request))) return;
  }
}

}  // namespace braggbench::service
