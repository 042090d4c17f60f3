#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "reports/markup.hpp"
#include "reports/sections.hpp"

namespace braggbench::html {
namespace {

// Campaigns that differ in nothing but their ranks and their number of images.
struct CampaignSetting {
  std::string title;
  std::string case_hash;

  bool operator<(const CampaignSetting& other) const {
    return std::tie(title, case_hash) < std::tie(other.title, other.case_hash);
  }
};

using ByRanks = std::map<std::size_t, const CampaignFigures*>;
using ByImages = std::map<std::uint64_t, ByRanks>;

std::string setting_title(const Run& run, const Result& result) {
  const PortFacts* port = run.port_named(result.port);
  const int threads = port == nullptr || port->is_gpu ? 0 : port->device.threads;
  return fmt::format("{}, {}{}; {}", title_of(result),
                     result.campaign->writes_images ? "writing images" : "statistics only",
                     threads == 0 ? "" : fmt::format(", {} a rank", threads_text(threads)),
                     run.machine.label);
}

// The rate for each rank, over that of the series' fewest ranks.
double efficiency_in(const ByRanks& series, const CampaignFigures& figures) {
  const auto rate_of_a_rank = [](const CampaignFigures& one) {
    return one.images_per_second / static_cast<double>(one.ranks());
  };
  return rate_of_a_rank(figures) / rate_of_a_rank(*series.begin()->second);
}

// Images a second against ranks, both logarithmic, beside the line of perfect scaling.
std::string scaling_plot(const ByRanks& series) {
  const auto fewest = static_cast<double>(series.begin()->first);
  const auto most = static_cast<double>(series.rbegin()->first);
  const double first_rate = series.begin()->second->images_per_second;
  const double ideal_rate = first_rate * most / fewest;
  double low = first_rate;
  double high = ideal_rate;
  for (const auto& [ranks, figures] : series) {
    low = std::min(low, figures->images_per_second);
    high = std::max(high, figures->images_per_second);
  }
  const auto x_px = [&](double ranks) {
    return 70 + 320 * std::log(ranks / fewest) / std::log(most / fewest);
  };
  const auto y_px = [&](double rate) {
    return 185 - 160 * std::log(rate / low) / std::log(high / low);
  };

  std::string svg = fmt::format(
      R"(<path class="axis" d="M50 10V200H410"/><text x="215" y="234">ranks</text>)"
      R"(<text x="56" y="14">images/s</text><path class="ideal" d="M70 {:.1f}L390 {:.1f}"/>)",
      y_px(first_rate), y_px(ideal_rate));
  for (const double rate : {low, std::sqrt(low * high), high}) {
    svg += fmt::format(R"(<text class="end" x="45" y="{:.1f}" dy="4">{:.{}f}</text>)", y_px(rate),
                       rate, rate < 10 ? 2 : 0);
  }
  std::string trace;
  for (const auto& [ranks, figures] : series) {
    const double x = x_px(static_cast<double>(ranks));
    const double y = y_px(figures->images_per_second);
    trace += fmt::format("{}{:.1f} {:.1f}", trace.empty() ? 'M' : 'L', x, y);
    svg += fmt::format(
        R"(<circle cx="{0:.1f}" cy="{1:.1f}" r="4"/><text class="middle" x="{0:.1f}" y="216">{2})"
        R"(</text><text class="middle" x="{0:.1f}" y="{1:.1f}" dy="-11">{3:.0f}%</text>)",
        x, y, ranks, 100 * efficiency_in(series, *figures));
  }
  return fmt::format(R"(<svg viewBox="0 0 420 240">{}<path class="trace" d="{}"/></svg>)", svg,
                     trace);
}

// `caption` has a {} for the number of images.
std::string scaling_charts(const ByImages& by_images, std::string_view caption) {
  std::string html;
  for (const auto& [images, series] : by_images) {
    if (series.size() < 2) continue;
    html += "<figure class=\"chart\">" +
            element("figcaption", fmt::format(fmt::runtime(caption), images)) +
            scaling_plot(series) + "</figure>\n";
  }
  return html;
}

std::string campaign_table(const ByImages& by_images) {
  std::vector<std::string> heading{"Images", "Ranks", "Nodes", "Images/s", "Imbalance", "Memory"};
  heading.insert(heading.end(), kStageNames.begin(), kStageNames.end());
  std::string rows = row_of(heading, "th");
  for (const auto& [images, series] : by_images) {
    for (const auto& [ranks, figures] : series) {
      std::vector<std::string> cells{
          std::to_string(images),
          std::to_string(ranks),
          std::to_string(figures->nodes),
          fmt::format("{:.1f}", figures->images_per_second),
          fmt::format("{:.1f}%", 100 * figures->imbalance()),
          fmt::format("{:.0f} MB", static_cast<double>(figures->peak_memory_bytes) / 1e6)};
      for (const double seconds : figures->stage_seconds.values)
        cells.push_back(seconds > 0 ? time_text(seconds) : "");
      rows += row_of(cells);
    }
  }
  return "<div class=\"wide\"><table class=\"figures campaigns\">\n" + rows + "</table></div>\n";
}

}  // namespace

std::string scaling_section(std::span<const Run> runs) {
  std::map<CampaignSetting, std::pair<ByImages, ByImages>> settings;
  for (const Run& run : runs) {
    for (const Result& result : run.results) {
      if (!result.campaign) continue;
      const CampaignFigures& figures = *result.campaign;
      auto& [in_all, for_a_rank] = settings[{setting_title(run, result), figures.case_hash}];
      in_all[figures.images][figures.ranks()] = &figures;
      if (figures.images % figures.ranks() == 0)
        for_a_rank[figures.images / figures.ranks()][figures.ranks()] = &figures;
    }
  }
  std::string html;
  for (const auto& [setting, campaigns] : settings) {
    html += element("h3", setting.title) + campaign_table(campaigns.first) +
            "<div class=\"charts\">\n" +
            scaling_charts(campaigns.first, "Strong scaling: {} images in all") +
            scaling_charts(campaigns.second, "Weak scaling: {} images a rank") + "</div>\n";
  }
  return html.empty() ? "" : page_part("scaling_note.html") + html;
}

}  // namespace braggbench::html
