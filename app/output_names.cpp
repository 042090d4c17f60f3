#include "app/output_names.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "datasets/files.hpp"
#include "datasets/input_error.hpp"

namespace braggbench::app {

namespace fs = std::filesystem;

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

void require_distinct_outputs(const std::vector<std::string>& outputs,
                              const std::vector<fs::path>& inputs) {
  std::set<fs::path> taken;
  for (const fs::path& path : inputs) taken.insert(identity_of(path));
  for (const std::string& name : outputs) {
    require_writable(name);
    if (!taken.insert(identity_of(name)).second)
      reject("writing {} would overwrite an input or another output", name);
  }
}

}  // namespace braggbench::app
