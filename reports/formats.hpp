// A run as a file. docs/files.md describes them.
#pragma once

#include <span>
#include <string>

#include "bench/run.hpp"
#include "reports/baselines.hpp"
#include "reports/viewer/picture.hpp"

namespace braggbench {

inline constexpr int kResultFormatVersion = 1;

std::string result_json(const Run& run);
std::string junit_xml(const Run& run);

// These take runs oldest first. docs/track-speed.md describes them.
std::string markdown_summary(std::span<const Run> runs);
std::string csv_table(std::span<const Run> runs);
// Google Benchmark's format. It refuses runs of several machines, or with no time.
std::string benchmark_json(std::span<const Run> runs);
// One file that needs no network. With pictures, there need be no run.
std::string html_page(std::span<const Run> runs, std::span<const Picture> pictures = {},
                      const Baselines& baselines = {});
inline std::string html_page(const Run& run, std::span<const Picture> pictures = {}) {
  return html_page(std::span(&run, 1), pictures);
}

}  // namespace braggbench
