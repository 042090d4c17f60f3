// The ellipse that holds the spot in a stack.
#pragma once

#include <optional>

#include "reference/stacks.hpp"

namespace braggbench::reference {

// A Gaussian in the bins of a stack.
struct Profile {
  Eigen::Vector2d centre = Eigen::Vector2d::Zero();
  Eigen::Matrix2d covariance = 4 * Eigen::Matrix2d::Identity();
  double significance = 0;  // its height over the error of that
  double sigmas = 0;        // how far out the ellipse lies

  [[nodiscard]] double longest_sigma() const;
};

// Nothing if the stack shows no spot near its middle.
std::optional<Profile> fit_profile(const Stack& stack, Ties& ties);

}  // namespace braggbench::reference
