#include "ports/common/cpu/task_errors.hpp"

#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

namespace braggbench::ports {
namespace {

TEST(TaskErrors, ThrowsThatOfTheLowestTaskWhateverTheOrder) {
  const auto fail_if_odd = [](unsigned number) {
    if (number % 2 == 1) throw std::runtime_error(std::to_string(number));
  };
  TaskErrors errors;
  errors.attempt(fail_if_odd, 0U);
  EXPECT_NO_THROW(errors.throw_first());
  for (const unsigned number : {5U, 3U, 2U, 7U}) errors.attempt(fail_if_odd, number);
  EXPECT_THAT([&] { errors.throw_first(); },
              testing::ThrowsMessage<std::runtime_error>(testing::StrEq("3")));
}

}  // namespace
}  // namespace braggbench::ports
