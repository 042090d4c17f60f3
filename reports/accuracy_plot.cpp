// Speed against accuracy, as SVG.
#include <algorithm>
#include <cmath>

#include "reports/markup.hpp"
#include "reports/plots.hpp"

namespace braggbench::html {
namespace {

// Logarithmic, from 10^least to 10^most. What lies beyond is drawn at the end.
struct Axis {
  int least;
  int most;
  double start_px;
  double end_px;

  [[nodiscard]] double pixel(double value) const {
    const double power = std::clamp<double>(std::log10(std::max(value, 1e-300)), least, most);
    return start_px + (power - least) / (most - least) * (end_px - start_px);
  }
};

constexpr Axis kError{-17, -5, 50, 470};
constexpr Axis kSpeed{-3, 1, 250, 10};
constexpr std::size_t kColours = 6;  // in page.css

std::string grid() {
  std::string svg;
  for (int power = kError.least + 1; power <= kError.most; power += 2) {
    svg += fmt::format(R"(<path d="M{0:.0f} {1}V{2}"/><text x="{0:.0f}" y="{3}">1e{4}</text>)",
                       kError.pixel(std::pow(10, power)), kSpeed.start_px, kSpeed.end_px,
                       kSpeed.start_px + 16, power);
  }
  for (int power = kSpeed.least; power <= kSpeed.most; ++power) {
    const double speed = std::pow(10, power);
    svg +=
        fmt::format(R"(<path d="M{1} {0:.0f}H{2}"/><text x="28" y="{0:.0f}" dy="4">{3:g}</text>)",
                    kSpeed.pixel(speed), kError.start_px, kError.end_px, speed);
  }
  return svg + R"(<text x="260" y="286">relative L2 error</text>)";
}

using Timed = std::vector<std::pair<const Result*, double>>;

// The results of one case on one processor, against the fastest of them in the class fp64.
std::string points_of(const Timed& results, const std::map<std::string, std::size_t>& colours) {
  double fp64_s = INFINITY;
  for (const auto& [result, seconds] : results) {
    if (result->precision == Precision::fp64) fp64_s = std::min(fp64_s, seconds);
  }
  std::string svg;
  for (const auto& [result, seconds] : results) {
    if (!result->verdict.rel_l2 || std::isinf(fp64_s)) continue;
    const ResultCells cells(*result);
    svg += fmt::format(
        R"(<circle class="port{}{}" cx="{:.1f}" cy="{:.1f}" r="4">{}</circle>)",
        colours.at(family_of(result->port)), result->variant == "baseline" ? " hollow" : "",
        kError.pixel(*result->verdict.rel_l2), kSpeed.pixel(fp64_s / seconds),
        element("title", fmt::format("{} on {}: {}, error {}", result->case_name, cells.target,
                                     cells.kernel_time, cells.rel_l2)));
  }
  return svg;
}

}  // namespace

std::string accuracy_plots(const Study& study) {
  std::map<std::string, std::map<std::pair<std::string, std::string>, Timed>> by_processor;
  std::map<std::string, std::size_t> colours;
  std::set<const Result*> drawn;  // one may serve several tasks
  for (const auto& [task, processors] : study.tasks()) {
    for (const auto& [processor, ports] : processors) {
      for (const auto& [port, result] : ports) {
        colours.try_emplace(family_of(port), colours.size() % kColours);
        const std::optional<double> seconds = seconds_of(*result);
        if (seconds && drawn.insert(result).second)
          by_processor[processor][{task.case_name, task.input_hash}].emplace_back(result, *seconds);
      }
    }
  }
  std::string html = "<p>";
  for (const auto& [family, colour] : colours)
    html += element("span", family, fmt::format("key port{}", colour));
  html += "</p>\n";
  for (const auto& [processor, cases] : by_processor) {
    html += "<figure class=\"accuracy\">" + element("figcaption", processor) +
            R"(<svg viewBox="0 0 490 295">)" + grid();
    for (const auto& [name, results] : cases) html += points_of(results, colours);
    html += "</svg></figure>\n";
  }
  return html;
}

}  // namespace braggbench::html
