// Campaigns in result files and on the page.
#include <gmock/gmock.h>

#include "reports/formats.hpp"
#include "reports/result_reader.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Run campaign_run(std::size_t ranks, std::uint64_t images, double images_per_second) {
  Run run;
  run.machine.label = "<cluster>";
  Result& result = run.results.emplace_back();
  result.case_name = "stills";
  result.kernel = "campaign";
  result.port = "cuda";
  CampaignFigures& figures = result.campaign.emplace();
  figures.images = images;
  figures.images_per_second = images_per_second;
  figures.rank_seconds.assign(ranks, 1);
  return run;
}

TEST(Scaling, ACampaignSurvivesItsResultFile) {
  braggbench::Run run = campaign_run(4, 100, 50);
  CampaignFigures& figures = *run.results[0].campaign;
  figures.rank_seconds = {1, 1, 1, 2};
  figures.rank_devices = {0, 1, 0, 1};
  figures.stage_seconds[Stage::compress] = 0.25;
  const std::string text = result_json(run);
  EXPECT_THAT(text, HasSubstr(R"("images_per_second":50.0,"campaign":{)"));
  EXPECT_THAT(text, HasSubstr(R"("imbalance":0.6)"));
  EXPECT_EQ(result_json(read_result({"result.json", text})), text);
}

TEST(Scaling, ThePageDrawsStrongAndWeakSeriesOfLikeCampaigns) {
  std::vector runs{campaign_run(1, 800, 10), campaign_run(4, 800, 11), campaign_run(4, 800, 30),
                   campaign_run(2, 1600, 18), campaign_run(8, 800, 40)};
  runs.back().results[0].campaign->writes_images = true;
  const std::string page = html_page(runs);
  const std::size_t strong = page.find("Strong scaling: 800 images in all");
  const std::size_t weak = page.find("Weak scaling: 800 images a rank");
  ASSERT_LT(strong, weak);
  ASSERT_NE(weak, std::string::npos);
  EXPECT_THAT(page.substr(strong, weak - strong), HasSubstr(">75%<"));
  EXPECT_THAT(page.substr(weak), HasSubstr(">90%<"));
  EXPECT_THAT(page, Not(HasSubstr(">50%<")));  // the one that wrote images
  EXPECT_THAT(page, Not(HasSubstr("<cluster>")));
  EXPECT_THAT(html_page(braggbench::Run()), Not(HasSubstr("<h2>Scaling")));
}

}  // namespace
}  // namespace braggbench::test
