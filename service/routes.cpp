#include "service/routes.hpp"

#include <set>

#include "service/access.hpp"
#include "service/refusal.hpp"
#include "support/confinement.hpp"
#include "support/input_error.hpp"
#include "support/parallel.hpp"

namespace braggbench::service {
namespace {

constexpr std::uint32_t kMostFramesOfRequest = 20'000;
constexpr std::size_t kMostAnswerBytes = std::size_t{1} << 29U;

ServiceOptions with_real_root(ServiceOptions options) {
  if (!options.frames.empty()) return options;
  if (!is_directory(options.root)) reject("--root: {} is not a folder", options.root.string());
  options.root = canonical(options.root);
  return options;
}

std::optional<std::uint32_t> take_number(Parameters& parameters, const std::string& name) {
  const std::optional<std::string> value = take(parameters, name);
  return value ? std::optional(whole_in(name, *value, 1, INT32_MAX)) : std::nullopt;
}

std::shared_ptr<const ScoreLog::Request> logged(const std::string& name, Parameters parameters) {
  std::erase_if(parameters, [](const auto& one) { return one.first.ends_with("scan_range"); });
  return std::make_shared<ScoreLog::Request>(ScoreLog::Request{name, text_of(parameters)});
}

}  // namespace

Routes::Routes(const ServiceOptions& options)
    : options_(with_real_root(options)),
      port_(probe_port()),
      scorers_(setup(scorer_count()), scorer_count(), options.timeout_s),
      painter_(setup(1), 1, options.timeout_s),
      analyst_(setup(1), 1, options.timeout_s) {
  if (options_.frames.empty()) {
    scorers_.warm_up({{"task", "port"}});
  } else {
    painter_.warm_up({{"task", "open"}, {"files", options_.frames}});
  }
}

Json Routes::setup(std::size_t workers) const {
  const std::size_t cores = options_.engine.threads > 0 ? options_.engine.threads : worker_count();
  return {{"port", port_.name},
          {"device", options_.engine.device},
          {"threads", std::max<std::size_t>(1, cores / workers)},
          {"root", options_.root.string()},
          {"uploads", uploads_.path().string()},
          {"tables", options_.tables},
          {"gain", options_.gain.value_or(0)}};
}

Routes::PortFacts Routes::probe_port() const {
  const Json first_setup{{"port", options_.engine.port},
                         {"device", options_.engine.device},
                         {"threads", 1},
                         {"root", ""},
                         {"tables", Json::array()},
                         {"gain", 0}};
  constexpr double kLongestStartS = 600;
  try {
    const Json facts =
        WorkerPool(first_setup, 1, kLongestStartS).ask({{"task", "port"}}, Deadline::max());
    return {options_.engine.port.empty() ? facts["name"].get<std::string>() : options_.engine.port,
            facts["prefers_batches"]};
  } catch (const Refusal& refusal) {
    if (refusal.status == kFailed) throw PortError(Status::unavailable, refusal.what());
    throw;
  }
}

// Processes take turns on a GPU, so further ones only keep it fed.
std::size_t Routes::scorer_count() const {
  if (options_.workers > 0) return options_.workers;
  if (port_.prefers_batches) return 3;
  return options_.engine.threads > 0 ? options_.engine.threads : worker_count();
}

std::shared_ptr<void> Routes::admit() {
  const bool has_room = ++in_flight_ <= places();
  std::shared_ptr<void> place(nullptr, [this](void* /*nothing*/) { --in_flight_; });
  if (has_room) return place;
  throw Refusal(kBusy, fmt::format("the queue of {} requests is full; try again", options_.queue));
}

std::vector<std::string> Routes::files_named(const std::optional<std::string>& name) const {
  if (!options_.frames.empty()) {
    if (name) throw Refusal(kForbidden, "this viewer has only the files that it was started with");
    return options_.frames;
  }
  if (name.value_or("").empty()) reject("the request names no file");
  if (name->find('\0') != std::string::npos) reject("a file's name cannot hold a zero byte");
  const std::filesystem::path path = options_.root / *name;
  if (!lies_within(path, options_.root))
    throw Refusal(kForbidden, *name + " leads out of the folder that is served");
  if (!exists(path)) throw Refusal(kNotFound, *name + " does not exist");
  return {path};
}

bool Routes::note_score(const std::shared_ptr<const ScoreLog::Request>& request,
                        const Json& score) {
  const bool is_scored = score.contains("spots");
  metrics.add_frames(is_scored ? 1 : 0, is_scored ? 0 : 1);
  if (is_scored) log_.add(request, score["frame"], score["spots"], score["d_min"]);
  return is_scored;
}

Answer Routes::score_for_dials(const std::string& name, const Parameters& parameters) {
  scoring_from(parameters);
  const Json request{{"task", "score together"},
                     {"files", files_named(name)},
                     {"name", name},
                     {"parameters", parameters}};
  try {
    const Json score = scorers_.ask(request, deadline_in(options_.timeout_s));
    note_score(logged(name, parameters), score);
    return {score["body"]};
  } catch (const Refusal&) {
    metrics.add_frames(0, 1);
    throw;
  }
}

Answer Routes::score_file(Parameters parameters) {
  const std::optional<std::string> name = take(parameters, "file");
  return score_range(files_named(name), name.value_or(""), std::move(parameters));
}

std::filesystem::path Routes::upload_path() const {
  if (!options_.frames.empty()) throw Refusal(kForbidden, "this viewer takes no uploads");
  return uploads_.path() / ("upload-" + random_name());
}

Answer Routes::score_upload(const std::filesystem::path& file, Parameters parameters) {
  try {
    return score_range({file}, "", std::move(parameters));
  } catch (const Refusal& refusal) {
    if (refusal.status != kUnreadable) throw;
    throw Refusal(
        kUnreadable,
        std::string("an upload must be one whole file that holds its frames: ") + refusal.what());
  }
}

// The range is cut into pieces, so that all workers share it and other requests get their turns.
Answer Routes::score_range(const std::vector<std::string>& files, const std::string& name,
                           Parameters parameters) {
  const std::uint32_t first = take_number(parameters, "first").value_or(1);
  std::optional<std::uint32_t> last = take_number(parameters, "last");
  const bool with_spots = truth_in("spots", take(parameters, "spots").value_or("true"));
  if (scoring_from(parameters).scan_range) reject("give first and last in the place of scan_range");
  const Deadline deadline = deadline_in(options_.timeout_s);
  if (!last)
    last = std::max<std::uint32_t>(
        first, scorers_.ask({{"task", "count"}, {"files", files}}, deadline)["frames"]);
  if (first > *last) reject("first is above last");
  const std::uint32_t count = *last - first + 1;
  if (count > kMostFramesOfRequest)
    throw Refusal(kTooLarge, fmt::format("{} frames are over the limit of {}; give first and last",
                                         count, kMostFramesOfRequest));

  const std::size_t piece_frames =
      std::min<std::size_t>((count - 1) / scorers_.size() + 1, port_.prefers_batches ? 512 : 8);
  const auto request = logged(name, parameters);
  std::vector<std::optional<Refusal>> refusals((count - 1) / piece_frames + 1);
  std::vector<std::string> texts(refusals.size());
  std::atomic<std::size_t> answer_bytes = 0;
  std::atomic<bool> has_any_score = false;
  std::atomic<bool> has_waited_too_long = false;
  const auto score_piece = [&](std::uint64_t piece, std::size_t /*thread*/) {
    const std::size_t start = piece * piece_frames;
    const std::size_t frames = std::min(piece_frames, count - start);
    try {
      if (answer_bytes > kMostAnswerBytes)
        throw Refusal(kTooLarge, "the answer is over the limit of 512 MiB");
      Json reply = scorers_.ask({{"task", "score each"},
                                 {"files", files},
                                 {"first", first + start},
                                 {"count", frames},
                                 {"with_spots", with_spots},
                                 {"parameters", parameters}},
                                has_waited_too_long ? Deadline() : deadline_in(options_.timeout_s));
      for (const Json& score : reply["scores"]) {
        if (note_score(request, score)) {
          has_any_score = true;
        } else if (!refusals[piece]) {
          refusals[piece].emplace(kUnreadable, score["error"]);
        }
      }
      texts[piece].swap(reply["body"].get_ref<std::string&>());
      answer_bytes += texts[piece].size();
    } catch (const Refusal& refusal) {
      refusals[piece] = refusal;
      if (refusal.status == kBusy || refusal.status == kTimedOut) has_waited_too_long = true;
      metrics.add_frames(0, frames);
      for (std::size_t n = start; n < start + frames; ++n)
        texts[piece] += text_of({{"frame", first + n}, {"error", refusal.what()}}) + ',';
    }
  };
  in_parallel(refusals.size(), 1, score_piece, scorers_.size());
  if (!has_any_score) throw Refusal(refusals.front().value());

  std::string body = R"({"frames":[)";
  body.reserve(answer_bytes + count + body.size() + 2);
  for (std::string& text : texts) body += std::exchange(text, {});
  body.back() = ']';
  return {std::move(body += '}')};
}

Answer Routes::view(const std::string& part, Parameters parameters) {
  const bool is_slow = std::set<std::string>{"spots", "predictions", "masks"}.contains(part);
  if (!is_slow && !std::set<std::string>{"frame", "tile", "pixel", "rings", "table"}.contains(part))
    throw Refusal(kNotFound, "the viewer has no such part");
  const std::vector<std::string> files = files_named(take(parameters, "file"));
  parameters.insert(parameters.begin(), options_.parameters.begin(), options_.parameters.end());
  const Json reply =
      (is_slow ? analyst_ : painter_)
          .ask({{"task", "view"}, {"part", part}, {"files", files}, {"parameters", parameters}},
               deadline_in(options_.timeout_s));
  return {reply["body"], reply.value("type", Answer().type)};
}

Answer Routes::scores(Parameters parameters) const {
  return {
      text_of(log_.since(whole_in("from", take(parameters, "from").value_or("0"), 0, UINT32_MAX)))};
}

Answer Routes::health() const {
  return {text_of(
      {{"status", in_flight_ < places() ? "ok" : "busy"}, {"version", BRAGGBENCH_VERSION}})};
}

Answer Routes::metrics_text() const {
  return {metrics.text(in_flight_, scorers_.size(), scorers_.lost_count()),
          "text/plain; version=0.0.4"};
}

}  // namespace braggbench::service
