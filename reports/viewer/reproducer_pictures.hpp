// A result file holds no images, but a reproducer holds a problem and the port's wrong output.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "reports/viewer/picture.hpp"

namespace braggbench {

// Nothing, and a warning, for a port that crashed or a kernel without a detector.
std::vector<Picture> pictures_of_reproducers(const std::vector<std::filesystem::path>& files,
                                             const std::function<void(const std::string&)>& warn);

}  // namespace braggbench
