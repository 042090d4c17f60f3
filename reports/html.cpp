#include <functional>

#include "reports/current_runs.hpp"
#include "reports/formats.hpp"
#include "reports/markup.hpp"
#include "reports/sections.hpp"
#include "reports/verdict_matrix.hpp"

namespace braggbench {
namespace {

// A part that folds for each run that has something to say. Only the first is open.
std::string for_each_run(const CurrentRuns& runs,
                         const std::function<std::string(const Run&)>& content_of) {
  std::string parts;
  for (const Run* run : runs.shown) {
    const std::string content = content_of(*run);
    if (content.empty()) continue;
    parts += html::filled(
        "run.html", fmt::arg("open", parts.empty() ? " open" : ""),
        fmt::arg("outcome", name_of(outcome_of(*run))), fmt::arg("summary", summary_of(*run)),
        fmt::arg("machine", escape_markup(run->machine.label)),
        fmt::arg("started", escape_markup(run->started)),
        fmt::arg("commit", escape_markup(run->commit)), fmt::arg("content", content));
  }
  return parts;
}

std::string all_verdicts(const CurrentRuns& runs, std::span<const Picture> pictures) {
  int number = 0;
  const std::string parts = for_each_run(runs, [&](const Run& run) {
    return html::verdict_section(run, fmt::format("run{}", number++), pictures);
  });
  return runs.note.empty() ? parts : parts + html::element("p", runs.note, "context");
}

std::string all_times(const CurrentRuns& runs) {
  const std::string parts = for_each_run(runs, html::time_section);
  return parts.empty() ? "" : html::page_part("times_note.html") + parts;
}

struct PageSections {
  std::string links;
  std::string sections;

  void add(const char* id, const char* heading, const std::string& content) {
    if (content.empty()) return;
    links += fmt::format("<a href=\"#{}\">{}</a>\n", id, heading);
    sections +=
        fmt::format("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", id, heading, content);
  }
};

}  // namespace

std::string html_page(std::span<const Run> runs, std::span<const Picture> pictures,
                      const Baselines& baselines) {
  const CurrentRuns current(runs);
  const bool is_one_run = runs.size() == 1;
  const History history = runs.size() < 2 ? History() : analyse_history(runs, baselines);
  PageSections page{{}, html::regression_notice(history)};
  page.add("verdicts", "Verdicts", all_verdicts(current, pictures));
  page.add("times", "Times and errors", all_times(current));
  page.add("history", "History", html::history_section(history, runs));
  page.add("study", "Porting study", html::study_section(runs));
  page.add("scaling", "Scaling", html::scaling_section(runs));
  page.add("images", "Images",
           html::picture_section(pictures, is_one_run ? runs.front().count(Status::fail) : 0));
  page.add("machines", "Machines", for_each_run(current, html::machine_section));

  const auto with_viewer = [&](const char* page_file,
                               std::initializer_list<const char*> viewer_files) {
    std::string text = html::page_part(page_file);
    for (const char* file : viewer_files) text += pictures.empty() ? "" : html::page_part(file);
    return text;
  };
  const std::string title = is_one_run     ? runs.front().machine.label
                            : runs.empty() ? "images"
                                           : fmt::format("{} runs", runs.size());
  return html::filled("page.html", fmt::arg("title", escape_markup(title)),
                      fmt::arg("style", with_viewer("page.css", {"viewer.css"})),
                      fmt::arg("script", with_viewer("page.js", {"detector_map.js", "viewer.js"})),
                      fmt::arg("links", page.links), fmt::arg("sections", page.sections));
}

}  // namespace braggbench
