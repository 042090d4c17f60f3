#include "experiment/refinement/least_squares.hpp"

#include <unsupported/Eigen/LevenbergMarquardt>

namespace braggbench {
namespace {

// Its parameters are in units of their standard deviations.
struct RestrainedProblem : Eigen::DenseFunctor<double> {
  RestrainedProblem(const Residuals& own, Eigen::Index count, const Eigen::VectorXd& deviations)
      : DenseFunctor(static_cast<int>(deviations.size()),
                     static_cast<int>(count + deviations.size())),
        residuals(own),
        sigmas(deviations) {}

  int operator()(const Eigen::VectorXd& scaled, Eigen::VectorXd& all) const {
    residuals(scaled.cwiseProduct(sigmas), all.head(values() - inputs()));
    all.tail(inputs()) = scaled;
    return 0;
  }

  // Eigen's own differences take a step in proportion to the parameter, which here is near 0.
  int df(const Eigen::VectorXd& scaled, Eigen::MatrixXd& jacobian) const {
    constexpr double kStep = 1e-5;
    Eigen::VectorXd here(values());
    Eigen::VectorXd there(values());
    (*this)(scaled, here);
    for (int n = 0; n < inputs(); ++n) {
      (*this)(scaled + kStep * Eigen::VectorXd::Unit(inputs(), n), there);
      jacobian.col(n) = (there - here) / kStep;
    }
    return 0;
  }

  const Residuals& residuals;
  const Eigen::VectorXd& sigmas;
};

}  // namespace

Eigen::VectorXd least_squares(const Residuals& residuals, Eigen::Index residual_count,
                              const Eigen::VectorXd& sigmas) {
  RestrainedProblem problem(residuals, residual_count, sigmas);
  Eigen::LevenbergMarquardt<RestrainedProblem> solver(problem);
  solver.setFtol(1e-4);
  solver.setMaxfev(30);
  solver.setFactor(1e6);  // its first step is the whole one of Gauss and Newton
  Eigen::VectorXd scaled = Eigen::VectorXd::Zero(sigmas.size());
  solver.minimize(scaled);
  return scaled.allFinite() ? Eigen::VectorXd(scaled.cwiseProduct(sigmas))
                            : Eigen::VectorXd::Zero(sigmas.size());
}

}  // namespace braggbench
