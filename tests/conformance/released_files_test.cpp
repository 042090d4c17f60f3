// Files that the release of commit 15d6d4a wrote, which every later one must open.
#include <gmock/gmock.h>

#include "tests/campaign/small_campaign.hpp"
#include "tests/helpers/outside_data.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class ReleasedFiles : public testing::Test {
 protected:
  void SetUp() override {
    const std::filesystem::path folder = folder_named_by("BRAGGBENCH_RELEASED");
    if (folder.empty()) GTEST_SKIP() << "set BRAGGBENCH_RELEASED to the folder of released files";
    for (const std::filesystem::path& file :
         std::filesystem::recursive_directory_iterator(folder)) {
      if (std::filesystem::is_directory(file)) continue;
      const std::string name = file.lexically_relative(folder);
      std::filesystem::create_directories(workspace.path(name).parent_path());
      workspace.write(name, read_file(file).content);
    }
  }

  std::string output_of(const std::string& command) const {
    const Outcome outcome = workspace.run(command);
    EXPECT_EQ(outcome.status, 0) << command << outcome;
    return outcome.out + outcome.err;
  }

  [[nodiscard]] std::vector<std::int32_t> images_in(const std::string& folder) const {
    return dataset_in<std::int32_t>(workspace.path(folder + "/master.h5"), "/entry/data/data");
  }

  Workspace workspace;
};

TEST_F(ReleasedFiles, EveryProblemFileAndTheCaseValidate) {
  int problems = 0;
  for (const std::string& name : workspace.file_names()) {
    if (!name.starts_with("problem-") && name != "case.toml") continue;
    EXPECT_THAT(output_of("validate --port openmp:tuned --case " + name), HasSubstr("1 passed"));
    ++problems;
  }
  EXPECT_EQ(problems, 9);
}

TEST_F(ReleasedFiles, TheImageIsThatOfItsCase) {
  EXPECT_THAT(output_of("check image.h5 --case case.toml"), HasSubstr("image.h5: pass"));
}

TEST_F(ReleasedFiles, ResultsAndBaselinesAreRead) {
  output_of("report result.json campaign/result.json --out all.csv");
  EXPECT_THAT(workspace.read("all.csv"),
              testing::AllOf(HasSubstr("campaign"), HasSubstr("15d6d4a")));
  EXPECT_THAT(output_of("history ."), testing::Not(HasSubstr("skipped")));
  output_of("compare result.json result.json");
}

TEST_F(ReleasedFiles, TheCampaignIsCheckedAndCanBeExtended) {
  const std::string command = "campaign --case case.toml --port openmp:tuned --out ";
  const std::vector<std::int32_t> stored = images_in("campaign");
  const std::string result = workspace.read("campaign/result.json");
  EXPECT_THAT(output_of(command + "campaign --images 4"), HasSubstr("4 of 4 images are there"));
  EXPECT_EQ(images_in("campaign"), stored);
  EXPECT_EQ(workspace.read("campaign/result.json"), result);

  output_of(command + "campaign --images 6");
  output_of(command + "fresh --images 6");
  EXPECT_EQ(images_in("campaign"), images_in("fresh"));
  EXPECT_EQ(workspace.run(command + "campaign --images 6 --seed 2").status, 2);
}

}  // namespace
}  // namespace braggbench::test
