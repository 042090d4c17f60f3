// The limits on memory that Slurm and containers set.
#include "support/host_memory.hpp"

#include <cmath>

#include "tests/helpers/inputs.hpp"

namespace braggbench::test {
namespace {

TEST(ControlGroups, TheLeastLimitOfAnyAncestorCounts) {
  const Workspace mounts;
  std::filesystem::create_directories(mounts.path("slurm/job/step"));
  mounts.write("slurm/memory.max", "9000\n");
  mounts.write("slurm/job/memory.max", "4000\n");
  mounts.write("slurm/job/step/memory.max", "max\n");
  EXPECT_EQ(control_group_limit_bytes("0::/slurm/job/step\n", mounts.path("")), 4000);
  EXPECT_EQ(control_group_limit_bytes("0::/\n", mounts.path("")), INFINITY);
}

TEST(ControlGroups, InVersion1OnlyTheMemoryControllerCounts) {
  const Workspace mounts;
  std::filesystem::create_directories(mounts.path("memory/other"));
  mounts.write("memory/memory.limit_in_bytes", "7000\n");
  mounts.write("memory/other/memory.limit_in_bytes", "10\n");
  EXPECT_EQ(control_group_limit_bytes("5:cpu:/other\n4:memory:/job\n", mounts.path("")), 7000);
}

}  // namespace
}  // namespace braggbench::test
