// HTTP: from a request to its route, and from the answer or the refusal back.
#include <csignal>
#include <fstream>
#include <future>

#include <httplib.h>

#include "service/access.hpp"
#include "service/refusal.hpp"
#include "service/routes.hpp"
#include "support/input_error.hpp"
#include "support/lap_timer.hpp"

namespace braggbench::service {
namespace {

using httplib::Request;
using httplib::Response;

// They hold no data, so they need no token.
std::map<std::string, Answer> read_pages(bool is_viewer) {
  const auto page = [](const char* name, const char* type) {
    return Answer{read_file(installation_root() / "share/braggbench" / name).content, type};
  };
  constexpr const char* kHtml = "text/html; charset=utf-8";
  constexpr const char* kScript = "text/javascript; charset=utf-8";
  return {{"/", page(is_viewer ? "service/view.html" : "service/monitor.html", kHtml)},
          {"/view", page("service/view.html", kHtml)},
          {"/openapi.json", page("service/openapi.json", "application/json")},
          {"/page/page.css", page("page/page.css", "text/css")},
          {"/page/viewer.css", page("page/viewer.css", "text/css")},
          {"/page/service.css", page("service/service.css", "text/css")},
          {"/page/detector_map.js", page("page/detector_map.js", kScript)},
          {"/page/requests.js", page("service/requests.js", kScript)},
          {"/page/tiles.js", page("service/tiles.js", kScript)},
          {"/page/view.js", page("service/view.js", kScript)},
          {"/page/monitor.js", page("service/monitor.js", kScript)}};
}

// DIALS's client sends PATH;name=value;... as it stands, without any escapes.
struct DialsRequest {
  explicit DialsRequest(const std::string& target) {
    std::istringstream parts(target);
    std::getline(parts, image, ';');
    for (std::string part; std::getline(parts, part, ';');) {
      const std::size_t equals = part.find('=');
      if (!part.empty())
        parameters.emplace_back(part.substr(0, equals),
                                equals == std::string::npos ? "" : part.substr(equals + 1));
    }
  }

  std::string image;
  Parameters parameters;
};

class Front {
 public:
  Front(const ServiceOptions& options, const Access& access)
      : options_(options),
        access_(access),
        routes_(options),
        pages_(read_pages(!options.frames.empty())) {}

  [[nodiscard]] std::size_t places() const { return routes_.places(); }

  // `body` is null unless the request is an upload.
  void handle(const Request& request, Response& response, const httplib::ContentReader* body) {
    const LapTimer timer;
    const std::string_view route = route_of(request.path);
    Json failure;
    if (route == "dials") failure["image"] = DialsRequest(request.target).image;
    const auto fail = [&](int status, const char* reason) {
      const bool is_of_file = status == kBadRequest || status == kNotFound || status == kUnreadable;
      response.status = route == "dials" && is_of_file ? kFailed : status;
      failure["error"] = reason;
      response.set_content(text_of(failure), "application/json");
      if (status == kUnauthorised) response.set_header("WWW-Authenticate", "Bearer");
      if (status == kBusy) response.set_header("Retry-After", "1");
    };
    has_taken_body_ = false;
    try {
      Answer answer = answer_to(route, request, body);
      response.status = kOk;
      response.body = std::move(answer.body);
      response.set_header("Content-Type", answer.type);
    } catch (const Refusal& refusal) {
      fail(refusal.status, refusal.what());
    } catch (const InputError& error) {
      fail(kBadRequest, error.what());
    } catch (const std::exception& error) {
      fail(kFailed, error.what());
    }
    if (body != nullptr && !has_taken_body_ && !request.is_multipart_form_data()) {
      const LapTimer refused;
      (*body)([&](const char* /*bytes*/, std::size_t /*count*/) {
        return refused.seconds() < kLingerS;
      });
    }
    routes_.metrics.add_request(route, response.status, timer.seconds());
  }

 private:
  // A client that is still sending cannot read a refusal, so its body is discarded for this long.
  static constexpr double kLingerS = 2;

  [[nodiscard]] std::string_view route_of(const std::string& path) const {
    if (pages_.contains(path) || path == "/favicon.ico") return "page";
    if (path == "/health") return "health";
    if (path == "/metrics") return "metrics";
    if (path == "/api/spots") return "spots";
    if (path == "/api/scores") return "scores";
    if (path.starts_with("/api/view/")) return "view";
    return path.starts_with("/api/") ? "unknown" : "dials";
  }

  Answer answer_to(std::string_view route, const Request& request,
                   const httplib::ContentReader* body) {
    if (request.method != "GET" && request.method != "HEAD" && body == nullptr)
      throw Refusal(kWrongMethod, "the service takes GET, and POST at /api/spots");
    if (route == "page" && pages_.contains(request.path)) return pages_.at(request.path);
    if (route == "page" || route == "unknown")
      throw Refusal(kNotFound, "/openapi.json lists what there is");
    if (route == "health") return routes_.health();

    DialsRequest asked(route == "dials" ? request.target : "");
    Parameters& parameters = asked.parameters;
    if (route != "dials") parameters.assign(request.params.begin(), request.params.end());
    const std::string bearer = request.get_header_value("Authorization");
    access_.admit({request.get_header_value("Host"), request.get_header_value("Origin"),
                   request.get_header_value("Sec-Fetch-Site"),
                   take(parameters, "token").value_or(bearer.substr(bearer.find(' ') + 1))});
    if (route == "metrics") return routes_.metrics_text();
    if (route == "scores") return routes_.scores(parameters);
    if (asked.image == "/Ctrl-C")
      throw Refusal(kForbidden, "no request can stop this service; send it SIGTERM");

    const std::shared_ptr<void> place = routes_.admit();
    if (route == "dials") return routes_.score_for_dials(asked.image, parameters);
    if (route == "view")
      return routes_.view(request.path.substr(request.path.rfind('/') + 1), parameters);
    if (body == nullptr) return routes_.score_file(parameters);

    if (request.is_multipart_form_data())
      throw Refusal(kWrongMediaType, "send the file itself as the body, and not a form");
    const std::filesystem::path file = routes_.upload_path();
    const std::shared_ptr<void> removal(nullptr, [&](void* /*nothing*/) { unlink(file.c_str()); });
    store(*body, file);
    return routes_.score_upload(file, parameters);
  }

  void store(const httplib::ContentReader& body, const std::filesystem::path& file) const {
    has_taken_body_ = true;
    std::ofstream stored(file, std::ios::binary);
    std::uint64_t room_bytes = std::uint64_t{options_.most_upload_mib} << 20U;
    std::optional<LapTimer> since_too_large;
    const LapTimer timer;
    const bool is_whole = body([&](const char* bytes, std::size_t count) {
      if (count > room_bytes && !since_too_large) since_too_large.emplace();
      if (since_too_large) return since_too_large->seconds() < kLingerS;
      room_bytes -= count;
      stored.write(bytes, static_cast<std::streamsize>(count));
      return timer.seconds() < options_.timeout_s;
    });
    if (since_too_large)
      throw Refusal(kTooLarge, fmt::format("the upload is over the limit of {} MiB",
                                           options_.most_upload_mib));
    if (!is_whole) throw Refusal(kTooSlow, "the upload was cut short, or took too long");
    if (!stored.flush()) throw Refusal(kFailed, "the service has no room for the upload");
  }

  static inline thread_local bool has_taken_body_ = false;

  const ServiceOptions& options_;
  const Access& access_;
  Routes routes_;
  std::map<std::string, Answer> pages_;
};

// Returns the socket, and sets the port if any would do.
int bind_to(httplib::Server& server, Address& address) {
  int bound = -1;
  // The library's own options would let two services share one port.
  server.set_socket_options([&bound](int socket) {
    const int yes = 1;
    setsockopt(bound = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  errno = 0;
  const bool is_any = address.port == 0;
  if (is_any) address.port = server.bind_to_any_port(address.host);
  if (is_any ? address.port < 0 : !server.bind_to_port(address.host, address.port)) {
    reject("cannot listen on {}{}: {}", address.host,
           is_any ? "" : fmt::format(":{}", address.port),
           errno == 0 ? "the name is unknown" : std::generic_category().message(errno));
  }
  listen(bound, SOMAXCONN);  // the library's backlog is 5
  return bound;
}

void connect(httplib::Server& server, Front& front) {
  // A connection serves one request, so an unread body can never be taken for another.
  server.set_keep_alive_max_count(1);
  server.set_tcp_nodelay(true);
  server.new_task_queue = [&front] {
    constexpr std::size_t kThreadsForRefusals = 16;
    return new httplib::ThreadPool(front.places() + kThreadsForRefusals);
  };
  server.set_default_headers(
      {{"Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "no-referrer"},
       {"Cache-Control", "no-store"}});
  server.set_pre_routing_handler([&front](const Request& request, Response& response) {
    // Answers go whole and as they are: the library's compression takes longer than a frame.
    auto& changed = const_cast<Request&>(request);
    changed.ranges.clear();
    changed.headers.erase("Accept-Encoding");
    if (request.method == "POST" && request.path == "/api/spots")
      return httplib::Server::HandlerResponse::Unhandled;
    front.handle(request, response, nullptr);
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post("/api/spots", [&front](const Request& request, Response& response,
                                     const httplib::ContentReader& body) {
    front.handle(request, response, &body);
  });
}

std::string url_of(const Address& address, const std::string& token) {
  std::array<char, HOST_NAME_MAX + 1> own{};
  gethostname(own.data(), HOST_NAME_MAX);
  const std::string host = address.host == "0.0.0.0" || address.host == "::" ? own.data()
                           : address.host.find(':') != std::string::npos ? "[" + address.host + "]"
                                                                         : address.host;
  return fmt::format("http://{}:{}/{}", host, address.port, token.empty() ? "" : "#token=" + token);
}

}  // namespace

void serve(const ServiceOptions& options, const std::function<void(const Listening&)>& on_start) {
  sigset_t endings;
  sigemptyset(&endings);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&endings, number);
  }
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  httplib::Server server;
  Address address = address_in(options.listen);
  const Access access(options, is_on_loopback(bind_to(server, address)));
  std::optional<Front> front;
  try {
    front.emplace(options, access);
  } catch (const Refusal& refusal) {
    throw InputError(refusal.what());
  }
  connect(server, *front);
  on_start({url_of(address, access.token()), !access.token().empty()});

  std::future<bool> listening =
      std::async(std::launch::async, [&] { return server.listen_after_bind(); });
  const timespec pause{0, 100'000'000};
  for (bool is_ending = false;
       listening.wait_for(std::chrono::seconds(0)) != std::future_status::ready;) {
    is_ending = sigtimedwait(&endings, nullptr, &pause) > 0 || is_ending;
    if (!is_ending || !server.is_running()) continue;
    server.stop();
    break;
  }
  if (!listening.get()) throw std::runtime_error("the service can take no more connections");
}

}  // namespace braggbench::service
