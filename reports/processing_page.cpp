#include "reports/processing_page.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/markup.hpp"

namespace braggbench {
namespace {

constexpr std::size_t kMostListedLattices = 20;
constexpr std::array kCellNames{"a, \u00C5",      "b, \u00C5",      "c, \u00C5",
                                "\u03B1, \u00B0", "\u03B2, \u00B0", "\u03B3, \u00B0"};

std::string cell_text(const std::array<double, 6>& cell) {
  return fmt::format("{:.2f}", fmt::join(cell, " "));
}

// Sorted.
std::vector<double> values_of(const std::vector<IndexedLattice>& lattices,
                              const std::function<double(const IndexedLattice&)>& value) {
  std::vector<double> values(lattices.size());
  std::ranges::transform(lattices, values.begin(), value);
  std::ranges::sort(values);
  return values;
}

std::vector<double> cell_values(const std::vector<IndexedLattice>& lattices,
                                std::size_t parameter) {
  return values_of(lattices, [=](const IndexedLattice& one) { return one.cell.at(parameter); });
}

std::array<double, 6> median_cell(const std::vector<IndexedLattice>& lattices) {
  std::array<double, 6> cell{};
  for (std::size_t n = 0; n < cell.size(); ++n)
    cell.at(n) = cell_values(lattices, n)[lattices.size() / 2];
  return cell;
}

std::string share_text(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? "none" : fmt::format("{} of {}, {:.1f}%", part, whole, 100.0 * part / whole);
}

std::string bar_chart(std::string_view title, const std::vector<double>& heights,
                      std::string_view left, std::string_view right) {
  constexpr double kWidth = 300;
  constexpr double kHeight = 110;
  const double highest = std::max(std::ranges::max(heights), 1e-9);
  const double width = kWidth / static_cast<double>(heights.size());
  std::string bars;
  for (std::size_t n = 0; n < heights.size(); ++n) {
    const double height = kHeight * std::max(heights[n], 0.0) / highest;
    bars += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{:.3g}</title></rect>)",
        width * static_cast<double>(n), 16 + kHeight - height, 0.92 * width, height, heights[n]);
  }
  return html::filled("bar_chart.html", fmt::arg("title", title), fmt::arg("bars", bars),
                      fmt::arg("highest", fmt::format("{:.3g}", highest)), fmt::arg("left", left),
                      fmt::arg("right", right));
}

std::string histogram(std::string_view title, const std::vector<double>& sorted) {
  constexpr int kBins = 30;
  const double range = sorted.back() - sorted.front();
  if (range < 1e-6) return {};
  std::vector<double> counts(kBins);
  for (const double value : sorted)
    ++counts[std::min<int>(kBins * (value - sorted.front()) / range, kBins - 1)];
  return bar_chart(title, counts, fmt::format("{:.2f}", sorted.front()),
                   fmt::format("{:.2f}", sorted.back()));
}

std::string hits_chart(const std::vector<std::uint32_t>& spots, std::uint32_t min_spots) {
  const std::size_t bins = std::min<std::size_t>(spots.size(), 50);
  if (bins < 2) return {};
  std::vector<double> percents;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const auto first = spots.begin() + spots.size() * bin / bins;
    const auto end = spots.begin() + spots.size() * (bin + 1) / bins;
    percents.push_back(100.0 *
                       std::count_if(first, end, [&](auto count) { return count >= min_spots; }) /
                       (end - first));
  }
  return bar_chart("Hit rate along the run, %", percents, "first", "last");
}

std::string cell_charts(const std::vector<IndexedLattice>& lattices) {
  std::string charts;
  for (std::size_t n = 0; n < kCellNames.size() && !lattices.empty(); ++n)
    charts += histogram(kCellNames.at(n), cell_values(lattices, n));
  return charts;
}

}  // namespace

std::string captures_text(const CaptureCounts& counts) {
  const char* kind = counts.sweeps == 0            ? "still"
                     : counts.sweeps == counts.all ? "sweep"
                                                   : "stills and sweep";
  return fmt::format("{} {}{}", counts.all, kind, counts.all == 1 ? "" : "s");
}

std::string crystals_text(const CaptureCounts& counts, const FoundCrystals& crystals) {
  const std::vector<IndexedLattice>& lattices = crystals.lattices;
  std::string text;
  if (!lattices.empty() && lattices.size() <= kMostListedLattices) {
    text += fmt::format("{:<8} {:<10} {:>14} {:>8}  cell\n", "lattice", "experiment", "spots",
                        "rmsd, px");
    for (const IndexedLattice& one : lattices) {
      text += fmt::format("{:<8} {:<10} {:>14} {:>8.2f}  {}\n", &one - lattices.data(), one.capture,
                          fmt::format("{} of {}", one.spots, one.spots_of_capture), one.rmsd_px,
                          cell_text(one.cell));
    }
  } else if (!lattices.empty()) {
    text += fmt::format("The median cell is {}, and the median rmsd {:.2f} pixels\n",
                        cell_text(median_cell(lattices)),
                        values_of(lattices, &IndexedLattice::rmsd_px)[lattices.size() / 2]);
  }
  if (counts.indexed == 0)
    return fmt::format("No lattice was found among the {} spots of {}\n", counts.spots,
                       captures_text(counts));
  text += fmt::format("{} of {} indexed, with {} lattice(s) in {}\n", counts.indexed,
                      captures_text(counts), lattices.size(), crystals.space_group);
  if (!crystals.proposals.empty())
    text += fmt::format("\n  {:<8} {:>9} {:>8}  to use it\n", "Bravais", "obliquity", "rmsd, px");
  for (const BravaisProposal& one : crystals.proposals) {
    text += fmt::format("{} {:<8} {:>9.2f} {:>8.2f}  --space-group {} --cell {:.2f}\n",
                        one.is_best ? '*' : ' ', one.lattice, one.obliquity_deg, one.rmsd_px,
                        one.space_group, fmt::join(one.cell, ","));
  }
  return text;
}

std::string shells_text(const std::vector<ResolutionShell>& shells) {
  std::string text = shells.empty() ? ""
                                    : fmt::format("\n{:>15} {:>12} {:>9}\n", "d, angstrom",
                                                  "reflections", "I/sigma");
  for (const ResolutionShell& shell : shells)
    text += fmt::format("{:>7.2f} -{:>6.2f} {:>12} {:>9.2f}\n", shell.dmax_A, shell.dmin_A,
                        shell.reflections, shell.mean_i_over_sigma);
  return text;
}

std::string processing_page(const ProcessedFrames& processed, std::uint32_t min_spots) {
  const CaptureCounts& counts = processed.counts;
  const FoundCrystals& crystals = processed.crystals;
  std::string facts =
      html::row_of({fmt::format("Hit rate, at {} spots or more", min_spots),
                    share_text(counts.hits, counts.all)}) +
      html::row_of({"Indexing rate, of the hits", share_text(counts.indexed, counts.hits)}) +
      html::row_of({"Lattices integrated", std::to_string(crystals.lattices.size())});
  if (!crystals.lattices.empty()) {
    facts += html::row_of({"Space group", crystals.space_group}) +
             html::row_of({"Median cell", cell_text(median_cell(crystals.lattices))});
  }
  std::string proposals;
  for (const BravaisProposal& one : crystals.proposals) {
    proposals += html::row_of({one.lattice + (one.is_best ? " (best)" : ""), one.space_group,
                               cell_text(one.cell), fmt::format("{:.2f}", one.obliquity_deg),
                               fmt::format("{:.2f}", one.rmsd_px)});
  }
  std::string shells;
  std::vector<double> signals;
  for (const ResolutionShell& shell : processed.shells) {
    shells += html::row_of({fmt::format("{:.2f}", shell.dmax_A),
                            fmt::format("{:.2f}", shell.dmin_A), std::to_string(shell.reflections),
                            fmt::format("{:.2f}", shell.mean_i_over_sigma)});
    signals.push_back(shell.mean_i_over_sigma);
  }
  if (!signals.empty()) {
    shells = html::filled(
        "shells.html", fmt::arg("rows", shells),
        fmt::arg("chart", bar_chart("Mean I/\u03C3", signals,
                                    fmt::format("{:.1f} \u00C5", processed.shells.front().dmax_A),
                                    fmt::format("{:.2f} \u00C5", processed.shells.back().dmin_A))));
  }
  std::string skipped;
  for (const std::string& why : counts.skipped) skipped += html::element("li", why);
  const std::string cells = cell_charts(crystals.lattices);
  return html::filled(
      "processed.html", fmt::arg("title", captures_text(counts)),
      fmt::arg("style", html::page_part("page.css")), fmt::arg("skipped", skipped),
      fmt::arg("skipped_hidden", html::hidden_without(skipped)), fmt::arg("facts", facts),
      fmt::arg("hits", hits_chart(processed.spots_by_capture, min_spots)), fmt::arg("cells", cells),
      fmt::arg("cells_hidden", html::hidden_without(cells)), fmt::arg("proposals", proposals),
      fmt::arg("proposals_hidden", html::hidden_without(proposals)), fmt::arg("shells", shells));
}

}  // namespace braggbench
