#include "campaign/campaign.hpp"

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/signals.hpp"
#include "reports/escape.hpp"
#include "reports/formats.hpp"
#include "reports/text.hpp"

namespace braggbench::app {
namespace {

void print_campaign(const Result& result, const CampaignFigures& figures) {
  std::string stages;
  for (std::size_t n = 0; n < kStageNames.size(); ++n) {
    if (const double seconds = figures.stage_seconds.values[n]; seconds > 0)
      stages += fmt::format("  {:<11}{:>10}\n", kStageNames[n], time_text(seconds));
  }
  clear_progress();
  fmt::print(
      "{}: {} images at {:.4g} images/s\n"
      "{} validated; imbalance {:.1f}%; set-up {}; at most {:.0f} MB a rank\n"
      "For one image:\n{}",
      printable(title_of(result)), figures.images, figures.images_per_second,
      figures.validated_images, 100 * figures.imbalance(), time_text(figures.setup_seconds),
      static_cast<double>(figures.peak_memory_bytes) / 1e6, stages);
}

}  // namespace

int campaign(const CampaignOptions& options) {
  const auto record = [](const Run& run, const std::filesystem::path& file) {
    const Result& result = run.results.front();
    if (result.campaign) print_campaign(result, *result.campaign);
    write_file(file, result_json(run));
  };
  survive_full_disks();
  run_campaign(options, {say, show_progress, record});
  return kSuccess;
}

}  // namespace braggbench::app
