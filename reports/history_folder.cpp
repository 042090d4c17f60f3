#include "reports/history_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "reports/formats.hpp"
#include "support/files.hpp"

namespace braggbench {
namespace {

// The file has no name until it is complete, so a job that is killed leaves nothing at all.
bool write_then_link(const std::filesystem::path& path, std::string_view content) {
  const int file = open(path.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (file < 0) return false;
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written <= 0) break;
    content.remove_prefix(written);
  }
  const std::string unnamed = fmt::format("/proc/self/fd/{}", file);
  const bool is_linked =
      content.empty() && fsync(file) == 0 &&
      linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  close(file);
  return is_linked;
}

}  // namespace

std::filesystem::path add_to_history(const std::filesystem::path& folder, const Run& run) {
  std::filesystem::create_directories(folder);
  std::string started = run.started;
  std::erase(started, ':');  // which rsync and scp take for the end of a host's name
  std::filesystem::path path =
      folder / fmt::format("{}-{:06}-{}.json", started, run.started_microsecond, unique_word());
  const std::string content = result_json(run);
  // NFS and others have no unnamed files. There a hidden one is renamed.
  if (!write_then_link(path, content)) write_file(path, content);
  return path;
}

}  // namespace braggbench
