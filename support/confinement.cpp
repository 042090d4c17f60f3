#include "support/confinement.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "support/input_error.hpp"

namespace braggbench {
namespace {

struct Confinement {
  std::vector<std::filesystem::path> folders;
  std::mutex mutex;
  std::optional<std::string> trespass;
};

Confinement& confinement() {
  static Confinement only;
  return only;
}

}  // namespace

bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  std::error_code error;
  const std::filesystem::path real = weakly_canonical(absolute(path), error);
  return !error && std::ranges::mismatch(folder, real).in1 == folder.end();
}

void confine_inputs(const std::vector<std::filesystem::path>& folders) {
  for (const std::filesystem::path& folder : folders)
    confinement().folders.push_back(canonical(folder));
}

bool inputs_are_confined() { return !confinement().folders.empty(); }

bool may_be_read(const std::filesystem::path& path) {
  const auto holds_it = [&](const std::filesystem::path& folder) {
    return lies_within(path, folder);
  };
  return !inputs_are_confined() || std::ranges::any_of(confinement().folders, holds_it);
}

void require_confined(const std::filesystem::path& path) {
  if (!inputs_are_confined()) return;
  if (!may_be_read(path))
    reject_trespass(path.string() + " leads out of the folder that is served");
  // Opening a pipe would wait for ever.
  if (is_other(path)) reject("{} is not a plain file", path.string());
}

void reject_trespass(const std::string& message) {
  const std::lock_guard lock(confinement().mutex);
  if (!confinement().trespass) confinement().trespass = message;
  throw InputError(message);
}

std::optional<std::string> take_trespass() {
  const std::lock_guard lock(confinement().mutex);
  return std::exchange(confinement().trespass, std::nullopt);
}

}  // namespace braggbench
