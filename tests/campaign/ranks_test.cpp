// `campaign` under mpirun.
#include "campaign/files/image_range.hpp"
#include "tests/campaign/small_campaign.hpp"

namespace braggbench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class UnderMpi : public SmallCampaign {
 protected:
  void SetUp() override {
    if (std::string_view(MPIEXEC).empty()) GTEST_SKIP() << "this build has no MPI";
    workspace.environment.insert(
        {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
         {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
         {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
         {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},  // the same for Open MPI 5
         // Unbound, a rank takes seconds to start under AddressSanitizer.
         {"OMPI_MCA_hwloc_base_binding_policy", "core:overload-allowed,if-supported"},
         {"OMPI_MCA_pml", "ob1"},
         {"OMPI_MCA_btl", "self,vader"},
         {"ASAN_OPTIONS", "detect_leaks=0"}});  // Open MPI leaks
  }

  [[nodiscard]] Outcome on_ranks(int ranks, const std::string& folder,
                                 const std::string& options = "") const {
    return workspace.run_under({MPIEXEC, "-n", std::to_string(ranks)}, command(folder, options));
  }
};

TEST_F(UnderMpi, OneTwoAndThreeRanksGiveIdenticalImagesInAFileEach) {
  for (const int ranks : {1, 2, 3}) {
    const std::string folder = std::to_string(ranks);
    const Outcome outcome = on_ranks(ranks, folder, "--port openmp");
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(parts_in(folder).size(), ranks);
    EXPECT_EQ(result_in(folder).campaign.value().ranks(), ranks);
    EXPECT_EQ(result_in(folder).campaign.value().validated_images, 2 * ranks);
    expect_plain_images_in(folder);
  }
}

TEST_F(UnderMpi, RanksTakeTheGpusOfTheirNodeInTurnAndMayOutnumberTheImages) {
  workspace.environment["MISHAP_DEVICES"] = "2";
  const Outcome outcome = on_ranks(5, "out", "--images 3");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(result_in("out").campaign.value().rank_devices, ElementsAre(0, 1, 0, 1, 0));
  EXPECT_EQ(parts_in("out").size(), 3);
}

TEST_F(UnderMpi, AKilledRankEndsTheJobAndOtherRanksResumeIt) {
  plan_mishap("kill", 5);
  EXPECT_NE(on_ranks(3, "out", "--checkpoint 0").status, 0);
  EXPECT_FALSE(std::filesystem::exists(workspace.path("out/master.h5")));
  plan_mishap("");
  const Outcome outcome = on_ranks(2, "out");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_GE(result_in("out").campaign.value().earlier_images, 2);
  expect_plain_images_in("out");
}

class OnTwoHosts : public UnderMpi {
 protected:
  void SetUp() override {
    UnderMpi::SetUp();
    Workspace probe;
    probe.program = "/usr/bin/env";
    if (probe.run("unshare --map-root-user --net ip link add type veth").status != 0)
      GTEST_SKIP() << "network namespaces cannot be made here";
  }

  [[nodiscard]] Outcome on_both(const std::string& options = "") const {
    return workspace.run_under({SOURCE_FOLDER "/ci/two-hosts", MPIEXEC}, command("out", options));
  }
};

TEST_F(OnTwoHosts, ALostHostEndsTheJobAndTheNextOneFinishesIt) {
  plan_mishap("freeze", 8);
  workspace.environment["LOSE_HOST_AT"] = "out/images_0000007-0000007.h5";
  EXPECT_NE(on_both("--checkpoint 0").status, 0);
  EXPECT_FALSE(std::filesystem::exists(workspace.path("out/master.h5")));

  plan_mishap("");
  workspace.environment.erase("LOSE_HOST_AT");
  // Open MPI 5's mpirun ends before the rank that is left.
  Outcome outcome;
  EXPECT_TRUE(eventually([&] {
    outcome = on_both();
    return outcome.err.find("another campaign is running") == std::string::npos;
  }));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(result_in("out").campaign.value().nodes, 2);
  EXPECT_GE(result_in("out").campaign.value().earlier_images, 3);
  expect_plain_images_in("out");
}

TEST_F(UnderMpi, ARankThatIsToldToStopLetsTheOthersCloseTheirParts) {
  plan_mishap("time-limit", 1);
  EXPECT_NE(on_ranks(2, "out").status, 0);
  EXPECT_THAT(parts_in("out"),
              ElementsAre("out/images_0000000-0000001.h5", "out/images_0000005-0000010.h5"));
}

TEST_F(UnderMpi, AWrongImageOnOneRankEndsThemAll) {
  plan_mishap("other-noise", 8);
  const Outcome outcome = on_ranks(2, "out", "--validate-every 4");
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("rank 1: image 8 is wrong"));
}

TEST_F(UnderMpi, AFrozenRankIsNotWaitedForForever) {
  plan_mishap("freeze", 8);
  const Outcome outcome = on_ranks(2, "out", "--timeout 4");
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("rank 0: gave up waiting for the other ranks to finish"));
}

TEST_F(UnderMpi, RanksThatCannotFindEachOtherDoNotEachRunItAll) {
  workspace.environment["PMI_SIZE"] = "4";
  const Outcome outcome = alone("out");
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("started 4 ranks, but MPI sees 1"));
}

TEST_F(SmallCampaign, AProgramWithoutMpiRunsAloneAndRefusesALauncher) {
  std::filesystem::create_directories(workspace.path("bare/bin"));
  std::filesystem::copy(braggbench_path(), workspace.path("bare/bin"));
  workspace.link("bare/share", installation_root() / "share");
  workspace.program = workspace.path("bare/bin/braggbench");
  EXPECT_EQ(alone("out").status, 0);
  workspace.environment["SLURM_STEP_NUM_TASKS"] = "2";
  const Outcome outcome = alone("out");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("this build has no MPI"));
}

TEST(ImageShares, CoverEachMissingImageOnceAndEvenly) {
  const ImageRanges missing = gaps_between({{0, 2}, {5, 6}, {6, 9}, {10, 11}}, 14);
  for (int ranks = 1; ranks <= 9; ++ranks) {
    std::vector<std::uint32_t> images;
    for (int rank = 0; rank < ranks; ++rank) {
      const ImageRanges share = share_of(missing, rank, ranks);
      EXPECT_LT(std::abs(count_images(share) - 7.0 / ranks), 1);
      for (const ImageRange& range : share) {
        for (std::uint32_t image = range.first; image < range.end; ++image) images.push_back(image);
      }
    }
    EXPECT_THAT(images, ElementsAre(2, 3, 4, 9, 11, 12, 13));
  }
}

}  // namespace
}  // namespace braggbench::test
