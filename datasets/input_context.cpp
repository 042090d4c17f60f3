#include "datasets/input_context.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "datasets/input_error.hpp"

namespace braggbench {
namespace {

constexpr std::string_view kDataPrefix = "data:";

}  // namespace

std::filesystem::path InputContext::resolve(const std::string& name) const {
  if (!name.starts_with(kDataPrefix)) return name;
  const std::string within = name.substr(kDataPrefix.size());
  const char* folder = std::getenv("BRAGGBENCH_DATA");
  if (folder != nullptr && std::filesystem::exists(std::filesystem::path(folder) / within)) {
    return std::filesystem::path(folder) / within;
  }
  throw MissingData(fmt::format("{} is not in the folder BRAGGBENCH_DATA{}{}", within,
                                data_origin_.empty() ? "" : "; it comes from ", data_origin_));
}

InputFile InputContext::read(const std::string& name) {
  InputFile file = read_file(resolve(name));
  paths_.push_back(file.path);
  hashes_ += hash_of(file.content);
  return file;
}

void InputContext::add_warning(std::string warning) {
  if (std::find(warnings_.begin(), warnings_.end(), warning) == warnings_.end()) {
    warnings_.push_back(std::move(warning));
  }
}

std::string relative_to(const std::filesystem::path& folder, const std::string& name) {
  return name.starts_with(kDataPrefix) ? name : (folder / name).string();
}

}  // namespace braggbench
