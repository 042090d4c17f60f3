#include <algorithm>
#include <array>

#include "reports/markup.hpp"
#include "reports/sections.hpp"
#include "reports/verdict_matrix.hpp"

namespace braggbench::html {
namespace {

// By Status, so that colour is not the only difference.
constexpr std::array kVerdictSigns{"\u2713", "\u2717", "!", "T", "\u2013", "?"};

std::string failure_id(const Run& run, const std::string& run_id, const Result& result) {
  return fmt::format("{}-{}", run_id, &result - run.results.data());
}

std::string verdict_cell(const Run& run, const std::string& run_id, const Result* result) {
  if (result == nullptr) return "<td></td>";
  const Status status = result->verdict.status;
  const char* sign = kVerdictSigns.at(static_cast<std::size_t>(status));
  if (!needs_attention(*result)) return element("td", sign, name_of(status));
  return fmt::format(R"(<td class="{0}"><a href="#{1}" title="{0}: {2}">{3}</a></td>)",
                     name_of(status), failure_id(run, run_id, *result),
                     escape_markup(title_of(*result)), sign);
}

std::string matrix_table(const Run& run, const std::string& run_id, const VerdictMatrix& matrix) {
  std::string html = "<table class=\"matrix\">\n<tr>" + element("th", matrix.kernel);
  for (const std::string& target : matrix.targets)
    html += "<th>" + element("span", target) + "</th>";
  for (const std::string& name : matrix.cases) {
    html += "</tr>\n<tr class=\"named\">" + element("td", name);
    for (const std::string& target : matrix.targets)
      html += verdict_cell(run, run_id, matrix.at(name, target));
  }
  return html + "</tr>\n</table>\n";
}

std::string verdict_keys(const Run& run) {
  std::string html;
  for (std::size_t status = 0; status < kStatusNames.size(); ++status) {
    if (run.count(static_cast<Status>(status)) == 0) continue;
    html += fmt::format("{} {}\n", element("span", kVerdictSigns.at(status), kStatusNames[status]),
                        kStatusNames[status]);
  }
  return html;
}

std::string picture_link(const Result& result, std::span<const Picture> pictures) {
  const auto picture = std::find_if(pictures.begin(), pictures.end(), [&](const Picture& drawn) {
    return drawn.title == title_of(result) && drawn.verdict.reason == result.verdict.reason;
  });
  if (picture == pictures.end()) return {};
  return fmt::format(R"( &middot; <a href="#images" data-picture="{}">See the image</a>)",
                     picture_id(picture - pictures.begin()));
}

std::string failure_card(const Result& result, const std::string& id,
                         std::span<const Picture> pictures) {
  const std::string_view status = name_of(result.verdict.status);
  const std::string diagnosis = escape_markup_lines(result.diagnosis);
  return fmt::format("<div class=\"failure named\" id=\"{}\">{} {}{}\n{}{}</div>\n", id,
                     element("span", status, fmt::format("summary {}", status)),
                     element("strong", title_of(result)), picture_link(result, pictures),
                     element("p", finding_of(result)),
                     diagnosis.empty() ? "" : "<pre>" + diagnosis + "</pre>");
}

}  // namespace

std::string verdict_section(const Run& run, const std::string& id,
                            std::span<const Picture> pictures) {
  std::string matrices;
  std::size_t most_targets = 0;
  for (const VerdictMatrix& matrix : verdict_matrices(run)) {
    matrices += matrix_table(run, id, matrix);
    most_targets = std::max(most_targets, matrix.targets.size());
  }
  std::string failures;
  std::string skipped;
  for (const Result& result : run.results) {
    const Verdict& verdict = result.verdict;
    if (needs_attention(result))
      failures += failure_card(result, failure_id(run, id, result), pictures);
    if (verdict.status != Status::pass && !is_failure(verdict.status)) {
      skipped += row_of({result.case_name, target_name(result),
                         std::string(name_of(verdict.status)), finding_of(result)});
    }
  }
  return filled(
      "verdicts.html", fmt::arg("targets", most_targets), fmt::arg("matrices", matrices),
      fmt::arg("keys", verdict_keys(run)), fmt::arg("failures", failures),
      fmt::arg("failures_hidden", hidden_without(failures)), fmt::arg("skipped", skipped),
      fmt::arg("skipped_count", run.count(Status::unsupported) + run.count(Status::unavailable)),
      fmt::arg("skipped_hidden", hidden_without(skipped)));
}

}  // namespace braggbench::html
