// What a campaign writes: either compression, parts in lanes, and the true amplitudes.
#include "campaign/pulses.hpp"
#include "campaign/stretches.hpp"
#include "formats/hdf5/bitshuffle_filter.hpp"
#include "tests/campaign/small_campaign.hpp"

namespace braggbench::test {
namespace {

using Outputs = SmallCampaign;

TEST_F(Outputs, BitshuffledImagesAreTheSameAndResume) {
  ASSERT_EQ(alone("out", "--compression bitshuffle-lz4 --images 5").status, 0);
  ASSERT_EQ(alone("out", "--compression bitshuffle-lz4").status, 0);
  const Outcome other = alone("out", "--images 12");
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.err, testing::HasSubstr("--compression bitshuffle-lz4"));
  hdf5::register_bitshuffle();
  expect_plain_images_in("out");
}

TEST_F(Outputs, APartWhosePaddingIsNotBlankIsDamaged) {
  workspace.write("small.toml", std::string(kSmallCase) + R"(panels = [
{origin_mm = [100, 5, 5], fast = [0, 0, 1], slow = [0, 1, 0], pixel_mm = 2, size = [3, 1]},
{origin_mm = [100, -9, 5], fast = [0, 0, 1], slow = [0, 1, 0], pixel_mm = 2, size = [2, 1]}])");
  ASSERT_EQ(alone("out", "--images 1").status, 0);
  std::vector<std::int32_t> image = stored<std::int32_t>("out", "data/data");
  image.back() = 2;
  {
    const hdf5::Handle part(
        H5Fopen(workspace.path(parts_in("out").at(0)).c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    const hdf5::Handle data(H5Dopen2(part.id(), "data", H5P_DEFAULT));
    hdf5::checked(
        H5Dwrite(data.id(), H5T_NATIVE_INT32, H5S_ALL, H5S_ALL, H5P_DEFAULT, image.data()));
  }
  EXPECT_THAT(alone("out", "--images 2").err, testing::HasSubstr("is damaged"));
}

TEST_F(Outputs, LanesHoldTheImagesOfOnePart) {
  ASSERT_EQ(alone("lanes", "--images 152").status, 0);
  EXPECT_THAT(parts_in("lanes"), testing::ElementsAre("lanes/images_0000000-0000050.h5",
                                                      "lanes/images_0000051-0000101.h5",
                                                      "lanes/images_0000102-0000151.h5"));
  ASSERT_EQ(alone("one", "--images 152 --port openmp").status, 0);
  EXPECT_EQ(parts_in("one").size(), 1);
  EXPECT_EQ(stored<std::int32_t>("lanes", "data/data"), stored<std::int32_t>("one", "data/data"));
}

TEST(Stretches, MakeEachImageOnceAndNoneFarAhead) {
  const ImageRanges share{{3, 40}, {50, 20'011}};
  std::vector<int> times_made(20'011);
  std::uint32_t made = 0;
  for (const Stretch& stretch : stretches_of(share, true)) {
    for (std::uint32_t turn = 0; turn < stretch.images.size(); ++turn, ++made) {
      ++times_made.at(stretch.image_of(turn));
      ASSERT_LT(stretch.image_of(turn), 2 * made + 2100);
    }
  }
  for (std::uint32_t image = 0; image < times_made.size(); ++image)
    ASSERT_EQ(times_made[image], (image >= 3 && image < 40) || image >= 50 ? 1 : 0) << image;
}

TEST_F(Outputs, TheMasterFileHasTheAmplitudesOfEachSource) {
  ASSERT_EQ(alone("out", "--images 1").status, 0);
  InputContext context;
  const Simulation spots = SerialExperiment(read_case(workspace.path("small.toml")), context).spots;
  const auto amplitudes = stored<double>("out", "campaign/amplitudes");
  const auto tables = stored<std::uint64_t>("out", "campaign/source_tables");
  ASSERT_EQ(tables.size(), 4);
  for (std::size_t source = 0; source < tables.size(); ++source) {
    const StructureFactors& table = spots.crystal.tables.at(spots.beam.sources[source].table);
    EXPECT_THAT(stored<std::int32_t>("out", "campaign/first_index"),
                testing::ElementsAreArray(table.first));
    const double* first = &amplitudes.at(tables[source] * table.amplitudes.size());
    EXPECT_EQ(std::vector(first, first + table.amplitudes.size()), table.amplitudes);
  }
}

TEST_F(Outputs, ImagesThatAreMadeInPiecesAreTheSame) {
  workspace.write("small.toml", "flags = '-cell 9 9 9 90 90 90 -default_F 500 -N 9 -detpixels 20'");
  workspace.environment["CRAMPED_ELEMENTS"] = "150";
  const Outcome outcome =
      workspace.run(command("out", "--port"), {installation_root() / "test-ports/cramped.so"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, testing::HasSubstr("pieces"));
  expect_plain_images_in("out");
}

}  // namespace
}  // namespace braggbench::test
