// A fixture for tests whose parameter is PORT[:VARIANT].
#pragma once

#include <algorithm>
#include <string>

#include <gtest/gtest.h>

#include "tests/helpers/program.hpp"

namespace braggbench::test {

class OnPort : public testing::TestWithParam<std::string> {
 protected:
  // Other ports may be missing. One that is there but broken fails the test.
  void SetUp() override {
    const std::string port = GetParam().substr(0, GetParam().find(':'));
    if (port == "openmp" || port == "reference") return;
    const Outcome probe = Workspace().run("validate --case one-pixel --port", {GetParam()});
    if (probe.status == 3) GTEST_SKIP() << GetParam() << " is unavailable:\n" << probe.out;
  }
};

inline std::string port_label(const testing::TestParamInfo<std::string>& info) {
  std::string label = info.param;
  std::replace(label.begin(), label.end(), ':', '_');
  std::replace(label.begin(), label.end(), '-', '_');
  return label;
}

}  // namespace braggbench::test
