#include "app/output_names.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/ranges.h>

#include "campaign/files/folder.hpp"
#include "support/file_guard.hpp"
#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench::app {

namespace fs = std::filesystem;

namespace {

// Formats are too many to list, so every short word counts as one. What mktemp appends is longer,
// and the tail of a number, as in F_1.5A, starts with a digit.
bool names_a_format(std::string_view ending) {
  constexpr std::size_t kLongest = 9;
  if (ending.size() < 2 || ending.size() > kLongest) return false;
  if (ending == ".dat" || ending == ".out" || ending == ".tmp") return false;
  const auto is_in_word = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return std::all_of(ending.begin() + 1, ending.end(), is_in_word) &&
         (std::isdigit(static_cast<unsigned char>(ending[1])) == 0 || ending == ".7z");
}

}  // namespace

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

void require_ending(std::string_view option, const fs::path& name,
                    std::initializer_list<std::string_view> written) {
  const std::string ending = extension_of(name);
  if (!names_a_format(ending) || std::find(written.begin(), written.end(), ending) != written.end())
    return;
  reject("{} {}: cannot write {} files, only {}", option, name.string(), ending,
         fmt::join(written.begin(), written.end(), ", "));
}

void claim_outputs(const std::vector<fs::path>& outputs) {
  std::set<fs::path> taken;
  for (const fs::path& output : outputs) {
    if (output.empty()) continue;
    require_writable(output);
    if (output.string().starts_with("/dev/") && !fs::is_regular_file(output)) continue;
    if (!taken.insert(identity_of(output)).second)
      reject("writing {} would overwrite another output", output.string());
    if (belongs_to_campaign(identity_of(output)))
      reject("writing {} would overwrite a file of the campaign in its folder", output.string());
    announce_output(output);
  }
}

void claim_named_outputs(const std::vector<std::string>& outputs) {
  for (const std::string& name : outputs) require_writable(name);
  claim_outputs({outputs.begin(), outputs.end()});
}

}  // namespace braggbench::app
