// A GPU port on a node without the vendor's FFT.
#include "ports/common/gpu/vendor_fft.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include "ports/common/interface/device.hpp"

namespace braggbench::test {
namespace {

TEST(VendorFft, IsDeclinedWithTheNameOfTheMissingLibrary) {
  if (dlopen("libhipfft.so.0", RTLD_LAZY) != nullptr) GTEST_SKIP() << "hipFFT is installed";
  EXPECT_THAT(
      [] {
        ports::gpu::VendorFft(ports::gpu::FftLibrary::hipfft, {2, 2, 2}, nullptr);
      },
      testing::Throws<ports::Refusal>(testing::AllOf(
          testing::Field(&ports::Refusal::status, BB_UNSUPPORTED),
          testing::Property(&std::exception::what, testing::HasSubstr("libhipfft.so.0")))));
}

}  // namespace
}  // namespace braggbench::test
