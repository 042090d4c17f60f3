#include "reports/text.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace braggbench {
namespace {

// The length of the printable UTF-8 character that starts `text`, or 0 if there is none.
std::size_t character_length(std::string_view text) {
  const auto byte = [&](std::size_t n) { return static_cast<unsigned char>(text[n]); };
  if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7F ? 1 : 0;
  if (byte(0) < 0xC0 || byte(0) > 0xF4) return 0;
  const std::size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  unsigned code = byte(0) & (0x7FU >> length);
  for (std::size_t n = 1; n < length; ++n) {
    if ((byte(n) & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte(n) & 0x3FU);
  }
  constexpr std::array<unsigned, 3> kLeast{0xA0, 0x800, 0x10000};
  const bool forbidden = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
  return code >= kLeast.at(length - 2) && code <= 0x10FFFF && !forbidden ? length : 0;
}

// Whether the character at `at` would start a list or a rule, or make an address into a link.
bool is_markdown_in_its_place(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  const std::string_view after = text.substr(at + 1);
  const bool ends_number = before.find_first_not_of("0123456789") == std::string_view::npos &&
                           (after.empty() || after.front() == ' ');
  switch (text[at]) {
    case '-':
    case '+':
    case '=': return before.empty();
    case ')': return ends_number;
    case '.': return ends_number || before.ends_with("www");
    case ':': return after.starts_with("//");
    default: return false;
  }
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const bool is_space = text.front() == '\n' || text.front() == '\t';
    result += length > 0 ? text.substr(0, length) : is_space ? " " : "\uFFFD";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string trimmed_line(std::string text) {
  return text.erase(text.find_last_not_of(' ') + 1) + "\n";
}

std::string indented_line(std::string_view text) { return "    " + printable(text) + "\n"; }

std::string case_and_port_columns(std::string_view case_name, std::string_view port) {
  return fmt::format("{:<27} {:<22}", printable(case_name), printable(port));
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string escape_markup_lines(const std::vector<std::string>& lines) {
  std::string escaped;
  for (const std::string& line : lines) escaped += escape_markup(line) + "\n";
  return escaped;
}

std::string escape_markdown(std::string_view text) {
  std::string plain = printable(text);
  plain.erase(0, plain.find_first_not_of(' '));  // indented text would be code
  std::string escaped;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const std::string_view letter(&plain[at], 1);
    if (letter.find_first_of("\\`*_~[]|#$@") == 0 || is_markdown_in_its_place(plain, at))
      escaped += '\\';
    escaped += letter.find_first_of("&<>") == 0 ? escape_markup(letter) : std::string(letter);
  }
  return escaped;
}

std::string escape_csv(std::string_view text) {
  const std::string plain = printable(text);
  const std::size_t start = plain.find_first_not_of(' ');
  if (start == std::string::npos) return {};
  std::string field = plain.find_first_of("=+-@") == start ? "\"'" : "\"";
  for (const char letter : plain) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

std::string time_text(double seconds) {
  if (seconds >= 100) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  if (seconds >= 0.9995e-4) return fmt::format("{:.3g} ms", 1e3 * seconds);
  return fmt::format("{:.3g} us", 1e6 * seconds);
}

std::string median_time(const std::vector<double>& seconds) {
  return seconds.empty() ? "" : time_text(median(seconds));
}

std::string percent_change(double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); }

std::string percent_change_with_interval(const Ratio& ratio) {
  return fmt::format("{} ({} to {})", percent_change(ratio.estimate), percent_change(ratio.low),
                     percent_change(ratio.high));
}

std::string threads_text(int threads) {
  return fmt::format("{} thread{}", threads, threads == 1 ? "" : "s");
}

std::string date_of(const Run& run) { return run.started.substr(0, 10); }

std::string commit_range(const std::string& before, const std::string& after) {
  return before == after ? "within commit " + after : fmt::format("commits {}..{}", before, after);
}

std::string target_name(const std::string& port, const std::string& variant) {
  return variant.empty() ? port : port + ":" + variant;
}

std::string target_name(const Result& result) { return target_name(result.port, result.variant); }

std::string title_of(const Result& result) {
  return result.case_name + " on " + target_name(result);
}

ResultCells::ResultCells(const Result& result)
    : target(target_name(result)),
      kernel_time(median_time(result.timing.kernel_seconds)),
      end_to_end_time(median_time(result.timing.end_to_end_seconds)),
      process_time(median_time(result.timing.process_seconds)) {
  const Verdict& verdict = result.verdict;
  if (verdict.rel_l2) rel_l2 = *verdict.rel_l2 == 0 ? "0" : fmt::format("{:.1e}", *verdict.rel_l2);
  if (verdict.checked > 0)
    checked = verdict.checked >= verdict.elements ? "all" : std::to_string(verdict.checked);
  if (result.limit)
    limit = fmt::format("{:.{}f}% of {}", 100 * result.limit->fraction,
                        result.limit->fraction < 0.1 ? 1 : 0, result.limit->resource);
  if (!kernel_time.empty()) {
    nominal_rate = fmt::format(
        "{:.1e} {}/s", result.work.count / median(result.timing.kernel_seconds), result.work.unit);
  }
}

std::string summary_of(const Run& run) {
  std::string summary =
      fmt::format("{} passed, {} failed", run.count(Status::pass), run.count(Status::fail));
  const auto add = [&](Status status, std::string_view words) {
    if (run.count(status) > 0) summary += fmt::format(", {} {}", run.count(status), words);
  };
  add(Status::crash, "crashed");
  add(Status::timeout, "timed out");
  add(Status::unsupported, "unsupported");
  add(Status::unavailable, "unavailable");
  return summary;
}

}  // namespace braggbench
