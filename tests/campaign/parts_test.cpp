// What a campaign accepts as its parts, and how it keeps them few.
#include <fmt/core.h>
#include <sys/resource.h>

#include "campaign/files/part_joining.hpp"
#include "tests/campaign/small_campaign.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class Parts : public SmallCampaign {
 protected:
  void copy(const std::string& from, const std::string& to) const {
    workspace.write(to, workspace.read(from));
  }

  void expect_refused(const std::string& cause, const std::string& options = "") const {
    const Words files = workspace.file_names();
    const Outcome outcome = alone("out", options);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(workspace.file_names(), files);
  }

  // Through HDF5, so that the file stays sound as such.
  template <class T>
  void add_to_last_value(const std::string& part, const char* name, T amount) const {
    std::vector<T> values = dataset_in<T>(workspace.path(part), name);
    values.back() += amount;
    const hdf5::Handle file(H5Fopen(workspace.path(part).c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    const hdf5::Handle dataset(H5Dopen2(file.id(), name, H5P_DEFAULT));
    hdf5::checked(
        H5Dwrite(dataset.id(), hdf5::type_of<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  }

  const std::string kWhole = "out/images_0000000-0000010.h5";
};

TEST_F(Parts, OneOfAnotherSeedOrPlaceIsRefused) {
  ASSERT_EQ(alone("out").status, 0);
  ASSERT_EQ(alone("other", "--seed 2").status, 0);
  copy(kWhole, "out/images_0000011-0000021.h5");
  expect_refused("was renamed: its first image is number 0", "--images 22");
  std::filesystem::remove(workspace.path("out/images_0000011-0000021.h5"));
  copy("other/images_0000000-0000010.h5", kWhole);
  expect_refused("belongs to another campaign, whose seed is 2, not 1");
}

TEST_F(Parts, AChangedPixelOrSumIsDamageAndOtherCompressionIsNot) {
  ASSERT_EQ(alone("out").status, 0);
  const std::string sound = workspace.read(kWhole);
  add_to_last_value<std::int32_t>(kWhole, "data", 0);
  EXPECT_EQ(alone("out").status, 0);
  add_to_last_value<std::int32_t>(kWhole, "data", 1);
  expect_refused(kWhole + " is damaged");
  workspace.write(kWhole, sound);
  add_to_last_value<std::uint64_t>(kWhole, "total_counts", 1);
  expect_refused(kWhole + " is damaged");
}

TEST_F(Parts, AKillAfterTheLastStillLeadsToAResult) {
  ASSERT_EQ(alone("out", "--images 4").status, 0);
  const std::string of_four = workspace.read("out/result.json");
  ASSERT_EQ(alone("out").status, 0);
  const Words files = workspace.file_names();
  for (const bool had_a_result : {false, true}) {
    for (const char* name : {"out/master.h5", "out/result.json"})
      std::filesystem::remove(workspace.path(name));
    if (had_a_result) workspace.write("out/result.json", of_four);
    ASSERT_EQ(alone("out").status, 0);
    const Result result = result_in("out");
    EXPECT_EQ(result.verdict.status, Status::pass);
    EXPECT_GT(result.verdict.checked, 0);
    EXPECT_EQ(result.campaign.value().images + result.campaign.value().earlier_images, 11);
    EXPECT_EQ(workspace.file_names(), files);
  }
}

TEST_F(Parts, AFinishedCampaignReadsWholeUnderTheUsualLimitOfOpenFiles) {
  workspace.write("small.toml",
                  "flags = '-cell 9 9 9 90 90 90 -default_F 500 -detpixels 2 -oversample 1'");
  ASSERT_EQ(alone("out", "--images 1100 --checkpoint 0 --threads 1").status, 0);
  ASSERT_EQ(alone("unbroken", "--images 1100 --threads 1").status, 0);
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
  limit.rlim_cur = 1024;
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
  EXPECT_EQ(stored<std::int32_t>("out", "data/data"),
            stored<std::int32_t>("unbroken", "data/data"));
}

TEST_F(Parts, PiecesThatAKillLeftBesideTheirJoinedWholeAreRemoved) {
  ASSERT_EQ(alone("out", "--checkpoint 0").status, 0);
  ASSERT_EQ(alone("joined").status, 0);
  copy("joined/images_0000000-0000010.h5", kWhole);
  ASSERT_EQ(alone("out").status, 0);
  EXPECT_THAT(parts_in("out"), testing::ElementsAre(kWhole));
  expect_plain_images_in("out");
}

TEST(JoiningParts, LeavesTheLimitExactlyWhateverTheirSizes) {
  for (const std::uint32_t growth : {0U, 1U, 7U}) {
    ImageRanges parts;
    for (std::uint32_t n = 0, first = 0; n < 300; ++n, first = parts.back().end)
      parts.push_back({first, first + 1 + growth * (n % 17) * (n % 3)});
    for (const std::size_t most : {2, 10, 299, 300}) {
      std::size_t left = parts.size();
      for (const ImageRanges& run : parts_to_join(parts, most)) left -= run.size() - 1;
      EXPECT_EQ(left, most);
    }
  }
}

}  // namespace
}  // namespace braggbench::test
