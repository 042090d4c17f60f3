// One reflection on one frame: the background plane, the sum and the background's variance.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reference/estimate.hpp"
#include "reference/frames.hpp"

namespace braggbench::reference {

inline constexpr std::size_t kLeastBackground = 24;  // pixels

struct Sample {
  GridPoint offset;  // from the centre pixel
  std::int32_t value = 0;
};

using Samples = std::vector<Sample>;

// a + b x + c y, by least squares.
class BackgroundPlane {
 public:
  // Nothing if the samples are under four or lie in a line.
  static std::optional<BackgroundPlane> through(const Samples& samples, const Rounding& rounding);

  [[nodiscard]] Estimate at(GridPoint offset) const;
  [[nodiscard]] Estimate sum_under(const Samples& pixels) const;
  [[nodiscard]] Estimate counts_above(const Samples& pixels) const;
  // Of one pixel about the plane.
  [[nodiscard]] const Estimate& variance() const { return variance_; }
  // What the background adds to the variance of counts_above: by its pixels, and by the fit.
  [[nodiscard]] Estimate variance_under(const Samples& pixels) const;

 private:
  Eigen::Matrix3d normal_;
  Eigen::Vector3d coefficients_;
  Eigen::Vector3d errors_;
  Estimate variance_;
  double term_error_ = 0;
};

struct FittedBackground {
  std::optional<BackgroundPlane> plane;
  Samples kept;              // without the outliers
  bool is_doubtful = false;  // rounding decides whether a pixel is one
};

FittedBackground fit_background(Samples samples, double gain, const Rounding& rounding);

}  // namespace braggbench::reference
