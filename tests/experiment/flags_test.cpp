// nanoBragg's flags: their meaning, refusals, limits and warnings.
#include "support/geometry.hpp"
#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Message {
  const char* flags;
  const char* text;
};

std::vector<std::string> warnings_of(const std::string& flags, Model model = Model::nanobragg) {
  InputContext context;
  build_exposure(recipe_with(flags, model), context);
  return context.warnings();
}

TEST(Flags, ALaterFlagOverridesAnEarlierOne) {
  const Flags flags = recipe_with("-N 3 -Nb 5 -lambda 2 -energy 12398.42 -nopolar -polar 1").flags;
  EXPECT_THAT(flags.crystal.cell_count, ElementsAre(3, 5, 3));
  EXPECT_EQ(flags.beam.wavelength_A, 1);
  EXPECT_TRUE(flags.beam.apply_polarisation);
}

TEST(Flags, AFlagDoesNotActAsThoseThatItsNameContains) {
  const Flags flags = recipe_with("-misset random -misset_seed 5 -twotheta_axis 7 0 0").flags;
  EXPECT_TRUE(flags.crystal.random_misset);
  EXPECT_EQ(flags.detector.two_theta_rad, 0);
}

TEST(Flags, EachConventionPlacesThePanel) {
  const std::vector<std::pair<std::string, Vector3d>> corners_mm{
      {"-Xbeam 1 -Ybeam 3", {100, 1.05, -3.05}},
      {"-Xbeam 1 -Ybeam 3 -denzo", {100, 1, -3}},
      {"-Xbeam 1 -Ybeam 3 -adxv", {-1, -2.6, 100}},
      {"-ORGX 10.5 -ORGY 30.5 -xds", {-1, -3, 100}},
      {"-ORGX 10.5 -ORGY 30.5 -dials -twotheta 90", {100, -3, 1}},
      {"-Xbeam 1 -Ybeam 3 -pix0_vector 7 8 9", {100, 3, -1}}};
  for (const auto& [flags, corner_mm] : corners_mm) {
    const Vector3d origin_m(exposure_with(flags).detector.panels.front().origin_m);
    EXPECT_LT((1000 * origin_m - corner_mm).norm(), 1e-12) << flags;
  }
}

TEST(Flags, ThePivotIsWhatATiltLeavesInPlace) {
  const std::string tilted = "-pix0_vector 0 0 0 -Xbeam 0 -Ybeam 0 -detector_rotz 60 -pivot ";
  const Vector3d about_beam(exposure_with(tilted + "beam").detector.panels.front().origin_m);
  const Vector3d about_sample(exposure_with(tilted + "sample").detector.panels.front().origin_m);
  EXPECT_TRUE(about_beam.isApprox(Vector3d(0.1, 0, 0)));
  EXPECT_TRUE(about_sample.isApprox(0.05 * Vector3d(0.5, std::sqrt(0.75), 0)));
}

TEST(Flags, BadValuesAreRefusedByName) {
  for (const Message& bad :
       std::vector<Message>{{"-lamda 1", "unknown flag -lamda; did you mean -lambda?"},
                            {"-lambda", "-lambda lacks a value"},
                            {"-lambda nan", "-lambda needs a finite number"},
                            {"-distance -5", "-distance needs a number above 0"},
                            {"-N 2.5", "-N needs a whole number"},
                            {"-N 2 3", "'3' is neither a flag nor the value of one"},
                            {"-detpixels 0", "-detpixels needs a whole number of at least 1"},
                            {"-polar 2", "-polar needs a number from -1 to 1"},
                            {"-cell 10 10 10 10 10 170", "-cell: no cell has the angles"},
                            {"-hkl -N 3", "-hkl needs a file name"},
                            {"-hkl absent.hkl", "cannot read absent.hkl"},
                            {"-default_F 0", "give -hkl or -default_F"},
                            {"-roi 10 20 0 3", "-roi holds no pixel"},
                            {"-divsteps 1", "no divergence step lies within the round beam"},
                            {"-detector_roty 90", "edge-on"}}) {
    EXPECT_THAT(refusal_of([&] { exposure_with(bad.flags); }), HasSubstr(bad.text));
  }
}

// Each would take tens of gigabytes or more if it were allocated first.
TEST(Flags, AbsurdSizesAreRefused) {
  for (const Message& absurd :
       std::vector<Message>{{"-detpixels 400000 -roi 0 1 0 1", "-detpixels"},
                            {"-oversample 100000", "-oversample"},
                            {"-N 9000000", "-oversample"},
                            {"-mosaic 1 -mosaic_domains 2000000000", "-mosaic_domains"},
                            {"-osc 1 -phistep 1e-12", "-phistep"},
                            {"-divergence 1 -divsteps 100000", "divergence steps"},
                            {"-lambda 1e-9", "-lambda"}}) {
    EXPECT_THAT(refusal_of([&] { exposure_with(absurd.flags); }),
                testing::AllOf(HasSubstr(absurd.text), HasSubstr("over the limit")));
  }
}

TEST(Warnings, NameFlagsWithoutEffect) {
  for (const Message& idle : std::vector<Message>{{"-xds -Xbeam 1", "-Xbeam"},
                                                  {"-ORGX 1", "-ORGX"},
                                                  {"-pivot sample", "-pivot"},
                                                  {"-beam_vector 0 0 1 -adxv", "-beam_vector"},
                                                  {"-distance 50 -close_distance 60", "-distance"},
                                                  {"-fudge 2", "-fudge"},
                                                  {"-mosaic_domains 3", "-mosaic_domains"},
                                                  {"-dispsteps 3", "-dispsteps"},
                                                  {"-divergence 0 -divsteps 3", "-divsteps"},
                                                  {"-hdivstep 1 -hdivsteps 5", "-hdivsteps"},
                                                  {"-phi 1 -phistep 1 -phisteps 5", "-phisteps"},
                                                  {"-flux 1e12 -fluence 1e20", "-fluence"},
                                                  {"-detector_absorb 100", "-detector_abs"},
                                                  {"-stol water.stol", "-stol"}}) {
    EXPECT_THAT(warnings_of(idle.flags),
                ElementsAre(testing::StartsWith(std::string(idle.text) + " has no effect")));
  }
}

TEST(Warnings, SpareFlagsWithEffect) {
  EXPECT_THAT(warnings_of("-xds -ORGX 1 -round_xtal -fudge 2 -mosaic 1 -mosaic_domains 3 -phi 1 "
                          "-osc 1 -phisteps 3 -dispersion 1 -dispsteps 3 -divergence 1 -divsteps 3 "
                          "-flux 1e12 -exposure 2 -detector_thick 300 -detector_abs 100"),
              IsEmpty());
}

TEST(Warnings, SayWhereAFaultWouldChangeThePeersImage) {
  EXPECT_THAT(warnings_of("-oversample_omega"), Contains(HasSubstr("running sum")));
  EXPECT_THAT(warnings_of("-osc 1"), Contains(HasSubstr("phi = 0")));
  EXPECT_THAT(warnings_of("-osc 1", Model::physical), IsEmpty());

  const Workspace space;
  space.write("small.hkl", "-3 -3 -3 1\n3 3 3 1\n");
  const std::string flags = "-hkl " + space.path("small.hkl").string();
  EXPECT_THAT(warnings_of(flags + " -pixel 10"), Contains(HasSubstr("stops interpolating")));
  EXPECT_THAT(warnings_of(flags + " -pixel 0.1"), IsEmpty());
}

TEST(Warnings, SayWhereRoundingDecidesACount) {
  const std::string exactly_three = "-cell 100 -N 10";
  EXPECT_THAT(warnings_of(exactly_three), ElementsAre(HasSubstr("3 or 4")));
  EXPECT_THAT(warnings_of(exactly_three + " -oversample 3"), IsEmpty());
  EXPECT_THAT(warnings_of(exactly_three, Model::physical), IsEmpty());
  EXPECT_EQ(spots_with(exactly_three, Model::physical).detector.settings.oversample, 3U);
}

}  // namespace
}  // namespace braggbench::test
