#include "validate/python_process.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.hpp"
#include "support/input_error.hpp"
#include "validate/child_process.hpp"

namespace braggbench {
namespace {

// Our copy of the package comes last on the path, so one that the user has installed is preferred.
constexpr const char* kStartingScript = R"(
import importlib.util, sys
sys.path.append(sys.argv[1])
if importlib.util.find_spec("numpy") is None:
    sys.exit(69)
from braggbench._serving import serve
serve(int(sys.argv[2]), sys.argv[3])
)";
constexpr int kStatusWithoutNumpy = 69;

std::string interpreter() {
  const char* named = std::getenv("BRAGGBENCH_PYTHON");
  return named == nullptr || *named == '\0' ? "python3" : named;
}

}  // namespace

PythonProcess::PythonProcess(const std::filesystem::path& port_file) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot connect to Python");
  socket_ = ends[0];
  fcntl(socket_, F_SETFD, FD_CLOEXEC);

  std::vector<std::string> words{
      interpreter(),           "-uBc",
      kStartingScript,         installation_root() / "share/braggbench/python",
      std::to_string(ends[1]), port_file};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const int error = posix_spawnp(&id_, arguments[0], nullptr, nullptr, arguments.data(), environ);
  close(ends[1]);
  if (error != 0) {
    throw PortError(Status::unavailable,
                    fmt::format("cannot start {}: {}; BRAGGBENCH_PYTHON can name another", words[0],
                                std::strerror(error)));
  }
}

nlohmann::json PythonProcess::ask(const nlohmann::json& request,
                                  std::span<const std::byte> arrays) const {
  std::string text = request.dump();
  std::uint64_t length = text.size();
  text.insert(0, reinterpret_cast<const char*>(&length), sizeof length);
  send(std::as_bytes(std::span(text)));
  send(arrays);

  receive(std::as_writable_bytes(std::span(&length, 1)));
  text.resize(length);
  receive(std::as_writable_bytes(std::span(text)));
  nlohmann::json reply = nlohmann::json::parse(text);
  if (!reply.contains("status")) return reply;
  const std::string reason = reply.at("reason");
  const auto* named = std::ranges::find(kStatusNames, reply.at("status").get<std::string>());
  if (named == kStatusNames.end()) throw InputError(reason);
  throw PortError(static_cast<Status>(named - kStatusNames.begin()), reason);
}

void PythonProcess::send(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) report_its_end();
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

void PythonProcess::receive(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = recv(socket_, bytes.data(), bytes.size(), MSG_WAITALL);
    if (count == 0 || (count < 0 && errno != EINTR)) report_its_end();
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

void PythonProcess::report_its_end() const {
  int status = 0;
  waitpid(id_, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kStatusWithoutNumpy) {
    throw PortError(Status::unavailable,
                    interpreter() + " has no NumPy; BRAGGBENCH_PYTHON can name another Python");
  }
  require_clean_exit(status);
  throw PortError(Status::crash, "the port ended the process");
}

}  // namespace braggbench
