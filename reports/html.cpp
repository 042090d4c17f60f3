#include "reports/formats.hpp"
#include "reports/markup.hpp"

namespace braggbench {

std::string html_page(std::span<const Run> runs) {
  std::string sections;
  for (const Run& run : runs) {
    sections += fmt::format("<details class=\"run\"{}>\n{}</details>\n",
                            runs.size() == 1 ? " open" : "", html::run_section(run));
  }
  const std::string title =
      runs.size() == 1 ? runs.front().machine.label : fmt::format("{} runs", runs.size());
  return fmt::format(fmt::runtime(html::page_part("page.html")),
                     fmt::arg("style", html::page_part("page.css")),
                     fmt::arg("title", escape_markup(title)), fmt::arg("runs", sections),
                     fmt::arg("study", html::study_section(runs)));
}

}  // namespace braggbench
