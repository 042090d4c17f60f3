// Random problems as cases. Each has a name, random-KERNEL-SEED-NUMBER, from which it is rebuilt.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "datasets/case_file.hpp"

namespace braggbench {

inline constexpr std::string_view kRandomSuite = "random";

std::string random_case_name(std::string_view kernel, std::uint64_t seed, std::uint32_t number);
// Nothing for a name of another form.
std::optional<Case> random_case(const std::string& name);

}  // namespace braggbench
