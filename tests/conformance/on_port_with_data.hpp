// Fixtures for tests on a port that skip without the outside data.
#pragma once

#include "tests/helpers/on_port.hpp"
#include "tests/helpers/outside_data.hpp"

namespace braggbench::test {

class OnPortWithGoldenData : public OnPort {
 protected:
  void SetUp() override {
    if (conformance_folder().empty()) GTEST_SKIP() << kNoConformanceData;
    OnPort::SetUp();
  }
};

// For golden data of the frames and models that lie in BRAGGBENCH_DATA.
class OnPortWithAllData : public OnPort {
 protected:
  void SetUp() override {
    if (conformance_folder().empty() || folder_named_by("BRAGGBENCH_DATA").empty()) {
      GTEST_SKIP() << "set BRAGGBENCH_CONFORMANCE and BRAGGBENCH_DATA";
    }
    OnPort::SetUp();
  }
};

}  // namespace braggbench::test
