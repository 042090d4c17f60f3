#include "support/input_context.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "support/input_error.hpp"

namespace braggbench {
namespace {

struct OutsideFolder {
  std::string_view prefix;
  const char* variable;
};

const OutsideFolder* folder_of(const std::string& name) {
  static constexpr OutsideFolder kFolders[] = {{"data:", "BRAGGBENCH_DATA"},
                                               {"conformance:", "BRAGGBENCH_CONFORMANCE"}};
  for (const OutsideFolder& folder : kFolders) {
    if (name.starts_with(folder.prefix)) return &folder;
  }
  return nullptr;
}

}  // namespace

std::filesystem::path InputContext::resolve(const std::string& name) const {
  const OutsideFolder* outside = folder_of(name);
  if (outside == nullptr) return name;
  const std::string within = name.substr(outside->prefix.size());
  const char* folder = std::getenv(outside->variable);
  if (folder != nullptr && std::filesystem::exists(std::filesystem::path(folder) / within)) {
    return std::filesystem::path(folder) / within;
  }
  report_missing(fmt::format("{} is not in the folder {}", within, outside->variable));
}

void InputContext::report_missing(const std::string& what) const {
  throw MissingData(what + (data_origin_.empty() ? "" : "; it comes from " + data_origin_));
}

InputFile InputContext::read(const std::string& name) {
  InputFile file = read_file(resolve(name));
  add_content(file.content);
  return file;
}

void InputContext::add_warning(std::string warning) {
  if (std::find(warnings_.begin(), warnings_.end(), warning) == warnings_.end()) {
    warnings_.push_back(std::move(warning));
  }
}

bool is_outside_data(const std::string& name) { return folder_of(name) != nullptr; }

std::string relative_to(const std::filesystem::path& folder, const std::string& name) {
  return is_outside_data(name) ? name : (folder / name).string();
}

}  // namespace braggbench
