// What a site's modules leave in the environment.
#include <cstdlib>

#include <gmock/gmock.h>

#include "tests/helpers/program.hpp"

namespace braggbench::test {
namespace {

using testing::HasSubstr;

class Site : public testing::Test {
 protected:
  Site() {
    std::filesystem::create_directories(workspace.path("site/bin"));
    std::filesystem::create_directories(workspace.path("site/lib/cmake/Kokkos"));
    workspace.environment = {
        {"CMAKE_PREFIX_PATH", workspace.path("site")},
        {"PATH", workspace.path("site/bin").string() + ":" + std::getenv("PATH")}};
  }

  void install_program(const std::string& name, const std::string& script) const {
    workspace.write("site/bin/" + name, "#!/bin/sh\n" + script);
    std::filesystem::permissions(workspace.path("site/bin/" + name),
                                 std::filesystem::perms::owner_all);
  }

  [[nodiscard]] Outcome configure_with_kokkos(const std::string& package) {
    workspace.write("site/lib/cmake/Kokkos/KokkosConfig.cmake",
                    "add_library(Kokkos::kokkos INTERFACE IMPORTED)\n"
                    "set(Kokkos_VERSION 4.6.1)\n" +
                        package);
    install_program("nvcc", "echo 'unsupported GNU version' >&2; exit 1");
    workspace.program = CMAKE_PROGRAM;
    return workspace.run("-B build -G Ninja -DBRAGGBENCH_MPI=OFF -S",
                         {SOURCE_FOLDER, "-DCMAKE_CXX_COMPILER=" CXX_COMPILER,
                          "-DCMAKE_CUDA_COMPILER=" + workspace.path("site/bin/nvcc").string()});
  }

  Workspace workspace;
};

TEST_F(Site, AKokkosWhoseDependencyIsMissingAndABrokenNvccAreLeftOut) {
  const Outcome outcome = configure_with_kokkos("find_package(absent_hip REQUIRED)");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("The CUDA port is left out: it cannot be built here"));
  EXPECT_THAT(outcome.out, HasSubstr("The Kokkos port is left out: it cannot be built here"));
  EXPECT_THAT(workspace.read("build/trials/kokkos.log"), HasSubstr("absent_hip"));
}

TEST_F(Site, AKokkosThatDoesNotCompileIsLeftOut) {
  const Outcome outcome = configure_with_kokkos(
      "set(Kokkos_DEVICES THREADS)\n"
      "target_compile_options(Kokkos::kokkos INTERFACE --for-another-compiler)");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("The Kokkos port is left out: it cannot be built here"));
  EXPECT_THAT(workspace.read("build/trials/kokkos.log"), HasSubstr("--for-another-compiler"));
}

TEST_F(Site, AKokkosForAnotherSpaceIsLeftOutWithTheReason) {
  const Outcome outcome = configure_with_kokkos("set(Kokkos_DEVICES HPX)");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr("left out: it is for CUDA, HIP, SYCL, OpenMP, Threads or "
                                     "Serial, not HPX\n"));
}

TEST_F(Site, CampaignJobsSwitchOffCrayMpichsGpuSupport) {
  install_program("srun", "echo \"support=$MPICH_GPU_SUPPORT_ENABLED\"");
  workspace.environment["MPICH_GPU_SUPPORT_ENABLED"] = "1";
  for (const std::string vendor : {"amd", "nvidia"}) {
    workspace.program = "/usr/bin/env";
    const std::string job = SOURCE_FOLDER "/ci/templates/campaign-" + vendor + ".sbatch";
    EXPECT_EQ(workspace.run("bash", {job, "out"}).out, "support=0\n");
  }
}

}  // namespace
}  // namespace braggbench::test
