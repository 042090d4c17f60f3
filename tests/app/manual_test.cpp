// The examples in the README and docs/ work as they are printed.
#include "tests/helpers/manual.hpp"

#include <cstdlib>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/app/drawn_experiment.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

namespace fs = std::filesystem;

// An option that is given twice counts the last time, so these endings make the work small. Times
// are no part of a test, so no change in them counts.
std::string ending_for(const std::string& command) {
  const auto has = [&](const char* words) { return command.find(words) != std::string::npos; };
  if (has("braggbench validate --suite")) return "--kernel noise";
  if (has("braggbench compare") || has("braggbench history")) return "--min-effect 1e6";
  if (has("braggbench bench") || has("braggbench run"))
    return std::string(has("--case") ? "" : "--case noise-switch ") +
           "--seconds 0.01 --min-effect 1e6";
  return "";
}

// ports.md and library.md build programs, and have their tests in tests/install and tests/api.
// That of programs.md is in tests/python.
const Words kPagesWithCommands{"README.md",          "docs/campaigns.md", "docs/commands.md",
                               "docs/files.md",      "docs/frames.md",    "docs/install.md",
                               "docs/processing.md", "docs/simulate.md",  "docs/track-speed.md",
                               "docs/validate.md"};

class PageCommands : public DrawnExperiment, public testing::WithParamInterface<std::string> {};

// On small inputs of the names that the manual uses. Several ranks are left to tests/campaign.
TEST_P(PageCommands, AllWork) {
  draw_still(1);
  for (const char* name : {"refined.expt", "indexed.expt"}) workspace.write(name, list.dump());
  workspace.write(
      "1aki.pdb",
      "CRYST1   20.000   30.000   40.000  90.00  90.00  90.00 P 21 21 21\n"
      "ATOM      1  N   LYS A   1       3.365   2.342  11.980  1.00 22.28           N\n");
  fs::create_directory(workspace.path("old"));
  for (const char* name : {"mine.so", "old/mine.so"})
    workspace.link(name, installation_root() / "lib/braggbench/braggbench-port-openmp.so");
  workspace.environment["PATH"] = fmt::format("{}:{}:{}", braggbench_path().parent_path().string(),
                                              workspace.path("bin").string(), std::getenv("PATH"));

  const ManualPage page(GetParam());
  ASSERT_THAT(page.commands, testing::Not(testing::IsEmpty()));
  const Outcome outcome = page.run_in(workspace, R"(mpirun() { "${@:3}"; })", ending_for);
  EXPECT_EQ(outcome.status, 0) << outcome;
}

INSTANTIATE_TEST_SUITE_P(Manual, PageCommands, testing::ValuesIn(kPagesWithCommands),
                         [](const auto& page) {
                           return std::regex_replace(fs::path(page.param).stem().string(),
                                                     std::regex("-"), "_");
                         });

Words all_pages() {
  Words names{"README.md", "CHANGELOG.md"};
  for (const fs::path& file : fs::directory_iterator(SOURCE_FOLDER "/docs")) {
    if (file.extension() == ".md") names.push_back("docs" / file.filename());
  }
  return names;
}

TEST(Manual, NoOtherPageHasCommands) {
  Words with_commands;
  for (const std::string& name : all_pages()) {
    if (name != "docs/ports.md" && name != "docs/library.md" && name != "docs/programs.md" &&
        !ManualPage(name).commands.empty())
      with_commands.push_back(name);
  }
  EXPECT_THAT(with_commands, testing::UnorderedElementsAreArray(kPagesWithCommands));
}

// As GitHub makes them from the headings.
Words anchors_in(const fs::path& page) {
  Words anchors;
  std::istringstream lines(read_file(page).content);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (std::isalnum(letter) != 0 || letter == '_')
        anchor += static_cast<char>(std::tolower(letter));
      if (letter == ' ' || letter == '-') anchor += '-';
    }
  }
  return anchors;
}

TEST(Manual, EveryLinkLeadsSomewhere) {
  const std::regex link(R"(\]\(([^)#: ]*)(?:#([^)]*))?\))");
  for (const std::string& name : all_pages()) {
    const std::string text = ManualPage(name).text;
    const fs::path page = SOURCE_FOLDER "/" + name;
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      const fs::path target = found->length(1) == 0 ? page : page.parent_path() / found->str(1);
      ASSERT_TRUE(fs::exists(target)) << name << ": " << found->str();
      if (found->length(2) == 0) continue;
      EXPECT_TRUE(testing::Value(anchors_in(target), testing::Contains(found->str(2))))
          << name << ": " << found->str();
    }
  }
}

}  // namespace
}  // namespace braggbench::test
