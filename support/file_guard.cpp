#include "support/file_guard.hpp"

#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "support/confinement.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

struct GuardedFiles {
  FileGuard::FilesBehind files_behind = nullptr;
  std::mutex mutex;
  std::set<fs::path> inputs;
  std::vector<fs::path> existing_outputs;  // a new file cannot be an input
};

std::unique_ptr<GuardedFiles> guarded;

bool holds_data(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

void require_different(const fs::path& input, const fs::path& output) {
  std::error_code one_is_missing;
  if (!fs::equivalent(input, output, one_is_missing)) return;
  reject("writing {} would overwrite an input{}", output.string(),
         input == output ? "" : ", " + input.string());
}

}  // namespace

FileGuard::FileGuard(FilesBehind files_behind) {
  guarded = std::make_unique<GuardedFiles>();
  guarded->files_behind = files_behind;
}

FileGuard::~FileGuard() { guarded.reset(); }

void note_input(const fs::path& path) {
  require_confined(path);
  note_program_file(path);
}

void note_program_file(const fs::path& path) {
  if (!guarded) return;
  {
    const std::lock_guard lock(guarded->mutex);
    if (!guarded->inputs.insert(path).second || guarded->existing_outputs.empty()) return;
    for (const fs::path& output : guarded->existing_outputs) require_different(path, output);
  }
  for (const fs::path& linked : guarded->files_behind(path)) note_input(linked);
}

void forget_input(const fs::path& path) {
  if (!guarded) return;
  const std::lock_guard lock(guarded->mutex);
  std::erase_if(guarded->inputs, [&](const fs::path& input) {
    std::error_code one_is_missing;
    return fs::equivalent(input, path, one_is_missing);
  });
}

void refuse_to_replace_input(const fs::path& output) {
  if (!guarded || !holds_data(output)) return;
  const std::lock_guard lock(guarded->mutex);
  for (const fs::path& input : guarded->inputs) require_different(input, output);
}

void announce_output(const fs::path& output) {
  if (!guarded || !holds_data(output)) return;
  refuse_to_replace_input(output);
  const std::lock_guard lock(guarded->mutex);
  guarded->existing_outputs.push_back(output);
}

}  // namespace braggbench
