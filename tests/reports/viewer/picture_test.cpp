// Pictures of outputs: each fault must show at its own pixel.
#include "reports/viewer/picture.hpp"

#include <cmath>

#include <gmock/gmock.h>
#include <png.h>

#include "model/integration.hpp"
#include "reports/formats.hpp"
#include "reports/viewer/gallery.hpp"
#include "reports/viewer/panel_layout.hpp"
#include "tests/helpers/problems.hpp"
#include "tests/helpers/program.hpp"
#include "tests/reports/viewer/runs.hpp"
#include "validate/cases.hpp"

namespace braggbench::test {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::span<const braggbench::Run> no_runs;

// A case with the reference's outputs, for a test to spoil.
struct SolvedCase {
  explicit SolvedCase(const std::string& name) : problem(build_case(find_case(name)).problem) {
    for (const Oracle& oracle : problem->oracles()) {
      const Evaluator evaluate = oracle.evaluator(reference::kFp64);
      auto& values = outputs.emplace_back(oracle.length.value_or(problem->outputs()[0].count));
      for (std::size_t n = 0; n < values.size(); ++n) values[n] = evaluate(n).value;
    }
  }

  [[nodiscard]] Candidate candidate() const {
    Candidate all;
    for (const auto& values : outputs) all.outputs.push_back(as_candidate(values).outputs[0]);
    return all;
  }
  [[nodiscard]] Picture picture(double most_work = kPictureWork) const {
    return picture_of("title", *problem, candidate(), Judge(*problem, {})(candidate()), most_work)
        .value();
  }

  SharedProblem problem;
  std::vector<std::vector<double>> outputs;
};

// Where the layers of one pane have an ink of [least, most], counted along a sheet's dots.
std::vector<std::size_t> dots_inked(const Picture& picture, Pane pane, Ink least, Ink most,
                                    std::size_t sheet = 0) {
  std::vector<std::size_t> found;
  for (const Picture::Layer& layer : picture.layers) {
    const std::string& png = layer.pngs.at(sheet);
    if ((layer.panes & pane) == 0 || png.empty()) continue;
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    EXPECT_NE(png_image_begin_read_from_memory(&image, png.data(), png.size()), 0);
    std::vector<Ink> dots(PNG_IMAGE_SIZE(image));
    EXPECT_NE(png_image_finish_read(&image, nullptr, dots.data(), 0, nullptr), 0);
    for (std::size_t n = 0; n < dots.size(); ++n) {
      if (dots[n] >= least && dots[n] <= most) found.push_back(n);
    }
  }
  return found;
}

std::vector<std::size_t> wrong_dots(const Picture& picture, std::size_t sheet = 0) {
  return dots_inked(picture, kDifferencePane, Ink::over_bound, Ink::not_a_number, sheet);
}

std::vector<Picture::Place> marks_of(const Picture& picture, Pane pane, Ink ink) {
  for (const Picture::Marks& marks : picture.marks) {
    if (marks.panes == pane && marks.ink == ink) return marks.places;
  }
  return {};
}

TEST(Picture, ShowsAWrongPixelOnItsOwnPanel) {
  SolvedCase solved("panels");
  EXPECT_THAT(wrong_dots(solved.picture()), IsEmpty());

  constexpr std::size_t kElement = 37 * 21 + 19 * 5 + 3;
  solved.outputs[0][kElement] = 1e30;
  const Picture picture = picture_of("title", *solved.problem, solved.candidate()).value();
  EXPECT_EQ(picture.verdict.status, Status::fail);
  EXPECT_THAT(wrong_dots(picture), ElementsAre(kElement));
  EXPECT_THAT(picture.focus, FieldsAre(1, 3.5, 5.5));
  EXPECT_THAT(marks_of(picture, kDifferencePane, Ink::wrong), ElementsAre(FieldsAre(1, 3.5, 5.5)));
  EXPECT_LT(picture.scale.most, 1e20);
  EXPECT_THAT(picture.inks, Contains(Ink::masked));
}

TEST(Picture, HoldsAPortToTheBoundOfItsClass) {
  SolvedCase solved("square");
  for (double& value : solved.outputs[0]) value = static_cast<float>(value);
  Candidate candidate = solved.candidate();
  EXPECT_THAT(wrong_dots(picture_of("", *solved.problem, candidate).value()), Not(IsEmpty()));
  candidate.stored_as_float32 = true;
  EXPECT_THAT(wrong_dots(picture_of("", *solved.problem, candidate).value()), IsEmpty());
  candidate = {candidate.outputs, Precision::mixed};
  EXPECT_THAT(wrong_dots(picture_of("", *solved.problem, candidate).value()), IsEmpty());
}

TEST(Picture, HasADearReferenceOnlyRoundThePixelOfTheVerdict) {
  SolvedCase solved("panels");
  solved.outputs[0][37 * 21 + 19 * 30 + 18] = NAN;
  const double work_of_a_pixel = solved.problem->work().count / solved.outputs[0].size();
  const Picture picture = solved.picture(30 * work_of_a_pixel);
  EXPECT_THAT(picture.sheets.at(1).patches, ElementsAre(FieldsAre(1, 14, 28, 5, 5)));
  EXPECT_THAT(wrong_dots(picture, 0), IsEmpty());
  EXPECT_THAT(wrong_dots(picture, 1), ElementsAre(2 * 5 + 4));
  EXPECT_THAT(html_page(no_runs, std::vector{picture}),
              HasSubstr("shown only in the framed window"));
}

TEST(Picture, OfALargeImageHasFewDotsAndLosesNoStrayPixel) {
  const SharedProblem problem = problem_from(
      simulation_from("-cell 50 50 50 90 90 90 -default_F 100 -detpixels 1500 -oversample 1"));
  std::vector<double> image(std::size_t{1500} * 1500);
  image[1500 * 701 + 1499] = NAN;
  const Picture picture = picture_of("", *problem, as_candidate(image), {}, 100).value();
  EXPECT_EQ(picture.sheets.at(0).bin, 2);
  EXPECT_THAT(dots_inked(picture, kPortPane, Ink::not_a_number, Ink::not_a_number),
              ElementsAre(750 * 350 + 749));
}

TEST(Picture, IsNotMadeOfAListOrOfAnOutputOfAnotherSize) {
  const SolvedCase list("sum-one-atom");
  EXPECT_FALSE(picture_of("", *list.problem, list.candidate()));
  SolvedCase image("panels");
  image.outputs[0].pop_back();
  EXPECT_FALSE(picture_of("", *image.problem, image.candidate()));
  EXPECT_FALSE(picture_of("", *image.problem, {}));
}

TEST(Picture, ShowsAMissedStrongPixelOnItsOwnFrame) {
  SolvedCase solved("spots-many-panels");
  EXPECT_THAT(solved.picture().inks, Not(Contains(Ink::wrong)));

  std::vector<double>& pixels = solved.outputs[0];
  ASSERT_EQ(pixels.end()[-3], 1);
  const auto element = static_cast<std::size_t>(pixels.end()[-2]);
  pixels.resize(pixels.size() - 3);
  const Picture picture = solved.picture();
  EXPECT_THAT(dots_inked(picture, kDifferencePane, Ink::missed, Ink::missed), ElementsAre(element));
  EXPECT_THAT(dots_inked(picture, kReferencePane, Ink::strong, Ink::strong), Contains(element));
  EXPECT_THAT(dots_inked(picture, kPortPane, Ink::strong, Ink::strong), Not(Contains(element)));
  EXPECT_THAT(picture.notes, Contains(HasSubstr("only frame 1")));
}

TEST(Picture, RingsASpotWhoseRowIsWrong) {
  SolvedCase solved("spots-many-panels");
  const std::vector<double> row(solved.outputs[1].begin() + 6, solved.outputs[1].begin() + 12);
  solved.outputs[1][11] += 1;
  EXPECT_THAT(marks_of(solved.picture(), kDifferencePane, Ink::wrong),
              ElementsAre(FieldsAre(row[0], row[1], row[2])));
}

TEST(Picture, RingsAWrongReflectionAndShowsTheMasks) {
  SolvedCase solved("integrate-turned-panels");
  const auto& problem = solved.problem->view_as<Integration>();
  const bb_prediction& wrong = problem.predictions[7];
  solved.outputs[0][7 * 9 + 5] += 1;
  const Picture picture = solved.picture();
  EXPECT_THAT(marks_of(picture, kDifferencePane, Ink::wrong),
              ElementsAre(FieldsAre(wrong.panel, wrong.x, wrong.y)));
  EXPECT_THAT(picture.inks, testing::IsSupersetOf({Ink::signal, Ink::background}));
  EXPECT_EQ(marks_of(picture, kPortPane, Ink::summed).size() +
                marks_of(picture, kPortPane, Ink::discarded).size(),
            problem.prediction_count);

  const Picture cheap = solved.picture(100);
  EXPECT_THAT(cheap.inks, Not(Contains(Ink::signal)));
  EXPECT_THAT(cheap.notes, Contains(HasSubstr("would take too long")));
}

TEST(Picture, SurvivesOutputsOfNonsense) {
  for (const char* name : {"panels", "spots-many-panels", "integrate-few-references"}) {
    SolvedCase solved(name);
    for (const double nonsense : {double{NAN}, -1.0, 1e300}) {
      for (auto& values : solved.outputs) values.assign(values.size(), nonsense);
      const std::string page = html_page(no_runs, std::vector{solved.picture()});
      EXPECT_THAT(page, HasSubstr("Go to the fault")) << name;
      for (const char* word : {",nan", ":nan", "-nan]", ",inf", ":inf"})
        EXPECT_EQ(occurrences(page, word), 0) << name << word;
    }
  }
}

TEST(Picture, KeepsItsTitleAndReasonAsText) {
  Picture picture = SolvedCase("one-pixel").picture();
  picture.title = picture.verdict.reason = "</script><b>";
  const std::string page = html_page(no_runs, std::vector{picture});
  EXPECT_EQ(occurrences(page, "&lt;/script&gt;&lt;b&gt;"), 3);
  EXPECT_THAT(page, Not(HasSubstr("<b>")));
}

TEST(PanelLayout, FollowsTheGeometryUnlessAPanelIsSeenEdgeOn) {
  std::vector<bb_frame_panel> panels{{{0, 0, 90}, {0.1, 0, 0}, {0, -0.1, 0}, 0, 10, 10, 0, 0},
                                     {{3, -2, 90}, {0, -0.2, 0}, {0.2, 0, 0}, 100, 10, 10, 0, 0}};
  const auto at = [](double x, double y) {
    return ElementsAre(DoubleNear(x, 1e-9), DoubleNear(y, 1e-9));
  };
  EXPECT_THAT(viewer::project_panels(panels).value(),
              ElementsAre(FieldsAre(10, 10, at(0, 0), at(1, 0), at(0, 1)),
                          FieldsAre(10, 10, at(30, 20), at(0, 2), at(2, 0))));
  panels[1].origin_mm[2] = -90;
  EXPECT_FALSE(viewer::project_panels(panels));
  EXPECT_GT(viewer::tile_panels(panels).at(1).origin[0], 10);
}

TEST(Gallery, TakesAFewOfEachVariantsFailuresAndPutsThemFirst) {
  const SolvedCase solved("spots-many-panels");
  Gallery gallery([](const std::string& warning) { ADD_FAILURE() << warning; });
  Judge judge(*solved.problem, {});
  const PortFacts port;
  Validation validation{{}, outputs_for(*solved.problem), &judge, {}};
  braggbench::Run run;
  const auto offer = [&](const std::string& name, const std::string& variant, Status status) {
    Result& result = run.results.emplace_back(result_taking(name, {}));
    result.variant = variant;
    result.verdict.status = validation.verdict.status = status;
    gallery.consider({&port, {}, {}}, validation, result);
  };
  const auto titles = [&] {
    Words all;
    for (const Picture& picture : gallery.pictures(run)) all.push_back(picture.title);
    return all;
  };
  for (const char* name : {"a", "b"}) offer(name, "good", Status::pass);
  for (const char* name : {"a", "b", "c"}) offer(name, "bad", Status::fail);
  EXPECT_THAT(titles(), ElementsAre("a on cuda:bad", "b on cuda:bad", "a on cuda:good"));

  run.results[0].verdict.status = Status::crash;  // while it was timed
  for (int n = 0; n < 10; ++n) offer("a", std::to_string(n), Status::fail);
  EXPECT_THAT(titles(), testing::AllOf(testing::SizeIs(8), Not(Contains("a on cuda:good"))));
  EXPECT_THAT(html_page(run, gallery.pictures(run)),
              HasSubstr("Of the 13 that failed, 5 are left out"));
}

}  // namespace
}  // namespace braggbench::test
