#include "ports/common/algorithms/gridded_sum/spectrum.hpp"

#include <cmath>

namespace braggbench::ports {

// The window's transform at x cycles per point is w sinh(r) / r, with r^2 = beta^2 - (pi w x)^2.
std::vector<double> taper_along(const GridPlan& plan, int axis) {
  std::vector<double> taper(plan.box.count[axis], 1);
  if (plan.window_width == 0) return taper;
  const long double width = plan.window_width;
  const long double beta = plan.window_beta;
  int step = plan.box.first[axis] - origin_along(plan, axis);
  for (double& factor : taper) {
    const long double angle = kPi * width * step++ / plan.size[axis];
    const long double root = std::sqrt(beta * beta - angle * angle);
    factor = static_cast<double>(root / (width * std::sinh(root)));
  }
  return taper;
}

}  // namespace braggbench::ports
