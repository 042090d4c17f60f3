#include "reports/baselines.hpp"

#include "formats/text/toml_section.hpp"

namespace braggbench {
namespace {

constexpr int kBaselinesFormatVersion = 1;

std::vector<CommitMark> marks_in(const TomlSection& file, std::string_view key) {
  std::vector<CommitMark> marks;
  for (const TomlSection& entry : file.sections(key)) {
    entry.allow_only({"commit", "machine", "case", "port", "variant", "reason"});
    entry.require({"commit"});
    if (entry.text("commit").empty()) entry.reject_key("commit", "is empty");
    marks.push_back({entry.text("commit"), entry.text("machine"), entry.text("case"),
                     entry.text("port"), entry.text("variant"), entry.text("reason")});
  }
  return marks;
}

}  // namespace

Baselines read_baselines(const InputFile& file) {
  const TomlSection top(file);
  top.require_format_up_to(kBaselinesFormatVersion);
  top.allow_only({"format_version", "baseline", "accepted"});
  top.require({"format_version"});
  return {marks_in(top, "baseline"), marks_in(top, "accepted")};
}

Baselines baselines_in(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "baselines.toml";
  return std::filesystem::exists(path) ? read_baselines(read_file(path)) : Baselines();
}

}  // namespace braggbench
