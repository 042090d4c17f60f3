#include "reports/anonymous.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <sstream>

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support/files.hpp"

namespace braggbench {
namespace {

constexpr std::string_view kPrivate = "[private]";

// Only where it is no part of a longer word.
void replace_name(std::string& text, const std::string& name, std::string_view replacement) {
  const auto continues = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at)) {
    if ((name.front() != '/' && continues(at - 1)) || continues(at + name.size())) {
      ++at;
    } else {
      text.replace(at, name.size(), replacement);
      at += replacement.size();
    }
  }
}

// A folder's name may hold blanks, so a known one first shrinks to a slash.
std::string without_names(std::string text, const std::vector<std::string>& names) {
  for (const std::string& name : names)
    replace_name(text, name, name.front() == '/' ? "/" : kPrivate);
  std::istringstream words(text);
  std::string kept;
  for (std::string word; words >> word;) {
    if (word.find('/') != std::string::npos) word = kPrivate;
    kept += (kept.empty() ? "" : " ") + word;
  }
  return kept;
}

}  // namespace

std::vector<std::string> names_of_this_site() {
  utsname system{};
  uname(&system);
  const std::string host = system.nodename;
  std::vector<std::string> names{host, host.substr(0, host.find('.')), installation_root(),
                                 std::filesystem::current_path()};
  if (const passwd* user = getpwuid(getuid()))
    names.insert(names.end(), {user->pw_name, user->pw_dir});
  return names;
}

Run made_anonymous(Run run, std::vector<std::string> names) {
  std::erase(names, "");
  std::ranges::sort(names, std::greater(), &std::string::size);
  const auto clean = [&](std::string& text) { text = without_names(text, names); };
  run.machine.label = run.machine.models();
  run.machine.scheduler_job.clear();
  clean(run.machine.system);
  for (PortFacts& port : run.ports) {
    for (std::string* text : {&port.revision, &port.compiler, &port.flags, &port.device.details})
      clean(*text);
    if (port.obstacle)
      port.obstacle = PortError(port.obstacle->status, without_names(port.obstacle->what(), names));
  }
  for (Result& result : run.results) {
    clean(result.verdict.reason);
    std::ranges::for_each(result.diagnosis, clean);
  }
  return run;
}

}  // namespace braggbench
