// Non-linear least squares, by Eigen's Levenberg-Marquardt.
#pragma once

#include <functional>

#include <Eigen/Core>

namespace braggbench {

using Residuals =
    std::function<void(const Eigen::VectorXd& parameters, Eigen::Ref<Eigen::VectorXd> residuals)>;

// The parameters start at 0, and each is restrained to that with its standard deviation.
Eigen::VectorXd least_squares(const Residuals& residuals, Eigen::Index residual_count,
                              const Eigen::VectorXd& sigmas);

}  // namespace braggbench
