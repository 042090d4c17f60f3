// Pictures as markup, with their data for page/viewer.js.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/markup.hpp"
#include "reports/sections.hpp"

namespace braggbench::html {
namespace {

struct InkKey {
  Ink ink;
  const char* style;  // in viewer.css
  const char* label;
};

constexpr std::array<InkKey, 19> kInkKeys{{
    {Ink::masked, "masked", "masked or untrusted"},
    {Ink::background, "background", "background pixel"},
    {Ink::signal, "signal", "signal mask"},
    {Ink::strong, "strong", "strong pixel"},
    {Ink::missed, "missed", "strong in the reference only"},
    {Ink::extra, "extra", "strong in the port only"},
    {Ink::within_thousandth, "thousandth", "error \u2264 0.001 bound"},
    {Ink::within_hundredth, "hundredth", "error \u2264 0.01 bound"},
    {Ink::within_tenth, "tenth", "error \u2264 0.1 bound"},
    {Ink::within_bound, "within", "error \u2264 bound"},
    {Ink::over_bound, "over", "error > bound"},
    {Ink::over_tenfold, "tenfold", "error > 10 bounds"},
    {Ink::over_thousandfold, "thousandfold", "error > 1e3 bounds"},
    {Ink::over_millionfold, "millionfold", "error > 1e6 bounds"},
    {Ink::not_a_number, "nan", "not a number, or unwritten"},
    {Ink::spot, "spot", "spot"},
    {Ink::summed, "summed", "prediction, summed"},
    {Ink::discarded, "discarded", "prediction, discarded"},
    {Ink::wrong, "wrong", "wrong"},
}};

std::string ink_legend(const Picture& picture) {
  std::string html;
  for (const InkKey& key : kInkKeys) {
    if (!picture.inks.contains(key.ink)) continue;
    html += fmt::format(
        "<label data-level=\"{}\"><input type=\"checkbox\" checked><i class=\"ink-{}\"></i> "
        "{}</label>\n",
        static_cast<int>(key.ink), key.style, escape_markup(key.label));
  }
  return html;
}

std::string base64_of(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    unsigned bits = 0;
    for (std::size_t n = 0; n < 3; ++n)
      bits = bits << 8U | (n < group.size() ? static_cast<unsigned char>(group[n]) : 0U);
    for (std::size_t n = 0; n < 4; ++n)
      text += n <= group.size() ? kDigits[bits >> (18 - 6 * n) & 63U] : '=';
  }
  return text;
}

// The data hold only numbers and base64, so nothing in them can end their script element.
template <class T>
std::string data_list(const std::vector<T>& items);

std::string data_of(const std::string& png) { return '"' + base64_of(png) + '"'; }

std::string data_of(const Picture::Place& place) {
  return fmt::format("[{},{:.2f},{:.2f}]", place.panel, place.x, place.y);
}

// Its size, and then a DOMMatrix.
std::string data_of(const Picture::Panel& panel) {
  return fmt::format("[{},{},{:.7g},{:.7g},{:.7g}]", panel.width, panel.height,
                     fmt::join(panel.fast, ","), fmt::join(panel.slow, ","),
                     fmt::join(panel.origin, ","));
}

std::string data_of(const Picture::Patch& patch) {
  return fmt::format("[{},{},{},{},{}]", patch.panel, patch.x, patch.y, patch.width, patch.height);
}

std::string data_of(const Picture::Sheet& sheet) {
  return fmt::format(R"({{"bin":{},"patches":{}}})", sheet.bin, data_list(sheet.patches));
}

std::string data_of(const Picture::Layer& layer) {
  return fmt::format(R"({{"panes":{},"pngs":{}}})", layer.panes, data_list(layer.pngs));
}

std::string data_of(const Picture::Marks& marks) {
  return fmt::format(R"({{"panes":{},"level":{},"isAlarm":{},"places":{}}})", marks.panes,
                     static_cast<int>(marks.ink), marks.ink == Ink::wrong, data_list(marks.places));
}

template <class T>
std::string data_list(const std::vector<T>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const T& item : items) texts.push_back(data_of(item));
  return fmt::format("[{}]", fmt::join(texts, ","));
}

std::string picture_data(const Picture& picture) {
  return fmt::format(
      R"({{"greyLevels":{},"least":{},"most":{},"isLogarithmic":{},"focus":{},"startsAtFocus":{},)"
      R"("panels":{},"sheets":{},"layers":{},"marks":{}}})",
      int{kGreyLevels}, picture.scale.least, picture.scale.most, picture.scale.is_logarithmic,
      data_of(picture.focus), picture.has_reference_in_window_only, data_list(picture.panels),
      data_list(picture.sheets), data_list(picture.layers), data_list(picture.marks));
}

std::string picture_article(const Picture& picture, const std::string& id) {
  const bool shows_fault = std::any_of(picture.inks.begin(), picture.inks.end(), [](Ink ink) {
    return ink == Ink::wrong || (ink >= Ink::over_bound && ink <= Ink::not_a_number);
  });
  return filled("picture.html", fmt::arg("id", id), fmt::arg("title", escape_markup(picture.title)),
                fmt::arg("status", name_of(picture.verdict.status)),
                fmt::arg("reason", escape_markup(picture.verdict.reason)),
                fmt::arg("focus", shows_fault ? "Go to the fault" : "Close up"),
                fmt::arg("least", fmt::format("{:.2g}", picture.scale.least)),
                fmt::arg("most", fmt::format("{:.3g}", picture.scale.most)),
                fmt::arg("scale", picture.scale.is_logarithmic ? ", logarithmic" : ""),
                fmt::arg("inks", ink_legend(picture)),
                fmt::arg("notes", escape_markup(fmt::format("{}", fmt::join(picture.notes, " ")))),
                fmt::arg("data", picture_data(picture)));
}

}  // namespace

std::string picture_section(std::span<const Picture> pictures, std::size_t wrong_outputs) {
  if (pictures.empty()) return {};
  std::string tabs;
  std::string articles;
  std::size_t failures = 0;
  for (std::size_t number = 0; number < pictures.size(); ++number) {
    const Picture& picture = pictures[number];
    const bool failed = is_failure(picture.verdict.status);
    failures += failed ? 1 : 0;
    tabs += fmt::format("<button data-picture=\"{}\"{}>{}</button>\n", picture_id(number),
                        failed ? " class=\"wrong\"" : "", escape_markup(picture.title));
    articles += picture_article(picture, picture_id(number));
  }
  const std::string left_out =
      failures >= wrong_outputs
          ? ""
          : fmt::format(
                "Of the {} that failed, {} are left out; to see one, run its case and "
                "variant alone. Noise, structure factors, maps and FFTs have no picture.",
                wrong_outputs, wrong_outputs - failures);
  return filled("pictures.html", fmt::arg("tabs", tabs), fmt::arg("pictures", articles),
                fmt::arg("left_out", left_out));
}

}  // namespace braggbench::html
