// Shadows on drawn backgrounds with Poisson noise: all of one is masked, and little else.
#include "experiment/dials/shadows/shadows.hpp"

#include <random>

#include <gtest/gtest.h>

#include "model/integration.hpp"

namespace braggbench::test {
namespace {

class DrawnShadows : public testing::Test {
 protected:
  static constexpr int kSide = 400;
  static constexpr double kPixelMm = 0.25;

  // Of a pixel's offset from the beam.
  using Field = std::function<double(double x, double y)>;

  struct Shares {
    double missed = 0;  // of the pixels in shadow
    double far = 0;     // of all pixels: masked, though no shadow is within `margin_px`
  };

  static double disc(double x, double y) { return std::hypot(x - 200, y + 90) < 130 ? 0 : 1; }

  static Field arm(double width_px, double left) {
    return [=](double x, double y) {
      return std::abs(0.6 * x - 0.8 * y) < width_px / 2 && x > 20 ? left : 1;
    };
  }

  // Water's ring, times the solid angle and the polarisation factor.
  [[nodiscard]] Field scattering(double photons) const {
    return [=, this](double x, double y) {
      const double radius = std::hypot(x, y);
      const double ring = std::exp(-std::pow((radius - 110) / 30, 2) / 2);
      const double path = std::hypot(radius, distance_mm / kPixelMm);
      return photons * (radius < 110 ? 0.3 + 1.7 * ring : 1 + ring) *
             std::pow(distance_mm / kPixelMm / path, 3) * (1 - std::pow(x / path, 2));
    };
  }

  static Field flat(double photons) {
    return [=](double /*x*/, double /*y*/) { return photons; };
  }

  void add_frame(const Field& background, const Field& transmission = flat(1)) {
    std::vector<double> photons(std::size_t{kSide} * kSide);
    const int reach = static_cast<int>(6 * spot_sigma_px);
    for (int spot = 0; spot < spot_count; ++spot) {
      const auto column = static_cast<int>(random() % kSide);
      const auto row = static_cast<int>(random() % kSide);
      for (int y = std::max(0, row - reach); y < std::min(kSide, row + reach); ++y) {
        for (int x = std::max(0, column - reach); x < std::min(kSide, column + reach); ++x) {
          const double sigmas = std::hypot(x - column, y - row) / spot_sigma_px;
          photons[y * kSide + x] += 50 * std::exp(-sigmas * sigmas / 2);
        }
      }
    }
    std::normal_distribution<double> normal;
    for (int n = 0; n < kSide * kSide; ++n) {
      const auto [row, column] = std::div(n, kSide);
      const double x = column + 0.5 - kSide / 2.0;
      const double y = row + 0.5 - kSide / 2.0;
      const double mean = (photons[n] + background(x, y)) * transmission(x, y);
      const int count = mean > 0 ? std::poisson_distribution<int>(mean)(random) : 0;
      pixels.push_back(std::lround(gain * count + offset(x, y) + read_noise * normal(random)));
      in_shadow.push_back(transmission(x, y) < 0.75);
    }
  }

  [[nodiscard]] std::uint32_t frame_count() const { return pixels.size() / kSide / kSide; }

  void read(std::uint32_t frame, std::span<std::int32_t> to) const {
    std::copy_n(pixels.begin() + frame * std::ssize(to), to.size(), to.begin());
  }

  // The gain is not given, and the rows are shared out among the panels.
  [[nodiscard]] shadows::Shadows survey() const {
    FrameLayout layout{{}, frame_count(), true};
    const std::uint32_t rows = kSide / panel_count;
    for (std::uint32_t top = 0; top < kSide; top += rows) {
      layout.panels.push_back(
          {{-kSide * kPixelMm / 2, (kSide / 2.0 - top) * kPixelMm, -distance_mm},
           {kPixelMm, 0, 0},
           {0, -kPixelMm, 0},
           std::uint64_t{top} * kSide,
           kSide,
           rows,
           -1000,
           1 << 20});
    }
    return {layout,
            tilings.tiling_for(layout.panels, {-Vector3d::UnitZ(), Vector3d::UnitY(), 0.999}), 1,
            [this](std::uint32_t frame, std::span<std::int32_t> to) { read(frame, to); }};
  }

  [[nodiscard]] std::vector<std::int32_t> masked_frame(shadows::Shadows& found,
                                                       std::uint32_t frame) const {
    std::vector<std::int32_t> masked(std::size_t{kSide} * kSide);
    read(frame, masked);
    found.mask(frame, masked);
    return masked;
  }

  [[nodiscard]] bool is_near_shadow(std::size_t first, int pixel, int margin_px) const {
    const auto [row, column] = std::div(pixel, kSide);
    for (int y = std::max(0, row - margin_px); y < std::min(kSide, row + margin_px + 1); y += 4) {
      for (int x = std::max(0, column - margin_px); x < std::min(kSide, column + margin_px + 1);
           x += 4) {
        if (in_shadow[first + y * kSide + x]) return true;
      }
    }
    return false;
  }

  // Forgets the frames afterwards.
  Shares judge(int margin_px = 24) {
    shadows::Shadows found = survey();
    const double shadowed = std::count(in_shadow.begin(), in_shadow.end(), true);
    Shares shares;
    for (std::uint32_t frame = 0; frame < frame_count(); ++frame) {
      const std::vector<std::int32_t> masked = masked_frame(found, frame);
      const std::size_t first = frame * masked.size();
      for (int n = 0; n < kSide * kSide; ++n) {
        if (masked[n] != BB_MASKED_PIXEL) {
          shares.missed += in_shadow[first + n] ? 1 / shadowed : 0;
        } else if (!in_shadow[first + n] && !is_near_shadow(first, n, margin_px)) {
          shares.far += 1.0 / pixels.size();
        }
      }
    }
    pixels.clear();
    in_shadow.clear();
    return shares;
  }

  void expect_found(int margin_px = 24) {
    const Shares shares = judge(margin_px);
    EXPECT_LT(shares.missed, 0.002);
    EXPECT_LT(shares.far, 0.002);
  }

  void expect_none() { EXPECT_EQ(judge().far, 0); }

  double distance_mm = 100;
  int panel_count = 1;
  int spot_count = 60;
  double spot_sigma_px = 1.2;
  double gain = 1;
  double read_noise = 0;
  Field offset = flat(0);

  std::mt19937 random{7};  // NOLINT(bugprone-random-generator-seed): a failure must recur
  std::vector<std::int32_t> pixels;
  std::vector<bool> in_shadow;
  mutable shadows::TilingCache tilings;
};

TEST_F(DrawnShadows, ABlackOneIsFoundAtAnyBackground) {
  for (const double photons : {0.05, 0.2, 3.0, 500.0}) {
    SCOPED_TRACE(photons);
    add_frame(scattering(photons), disc);
    expect_found(photons < 1 ? 60 : 16);
  }
}

TEST_F(DrawnShadows, ADimOneIsFoundWithItsPenumbra) {
  add_frame(scattering(10), [](double x, double y) { return std::max(0.55, disc(x, y - 90)); });
  expect_found();
  add_frame(scattering(10),
            [](double x, double /*y*/) { return std::clamp((120 - x) / 40, 0.0, 1.0); });
  expect_found();
}

TEST_F(DrawnShadows, ItMayCoverMostOfARingOrAll) {
  panel_count = 8;
  add_frame(scattering(2), [](double x, double /*y*/) { return x > -60 ? 0 : 1; });
  expect_found();
  add_frame(scattering(2), [](double x, double y) { return std::hypot(x, y) > 180 ? 0.1 : 1; });
  expect_found();
  add_frame(scattering(2), [](double x, double y) { return std::hypot(x, y) < 25 ? 0.2 : 1; });
  expect_found();
}

TEST_F(DrawnShadows, AMovingOneIsMaskedOnlyWhereItIsOnEachFrame) {
  for (int frame = 0; frame < 6; ++frame)
    add_frame(scattering(1), [=](double x, double /*y*/) { return x > 220 - 40 * frame ? 0 : 1; });
  expect_found();
}

TEST_F(DrawnShadows, AnArmThatIsOnlyDimIsFoundOnAStill) {
  add_frame(flat(3), arm(20, 0.65));
  expect_found();
}

TEST_F(DrawnShadows, AnArmTooFaintForOneFrameShowsInTheirSum) {
  spot_count = 10;
  add_frame(flat(0.03), arm(16, 0.5));
  EXPECT_GT(judge().missed, 0.9);
  for (int frame = 0; frame < 16; ++frame) add_frame(flat(0.03), arm(16, 0.5));
  expect_found(60);
}

TEST_F(DrawnShadows, GainReadNoiseAndAPedestalDoNotHideOne) {
  gain = 25;
  read_noise = 4;
  add_frame(flat(0.5), disc);
  expect_found();
  gain = read_noise = 1;
  offset = flat(40);
  add_frame(flat(5), disc);
  expect_found();
}

TEST_F(DrawnShadows, CleanBackgroundsHaveNone) {
  for (const double photons : {0.05, 2.0, 200.0}) {
    for (const double distance : {25.0, 100.0}) {  // to 70 degrees, and to 35
      SCOPED_TRACE(fmt::format("{} photons at {} mm", photons, distance));
      distance_mm = distance;
      add_frame(scattering(photons));
      expect_none();
      add_frame(flat(photons));
      expect_none();
    }
  }
}

TEST_F(DrawnShadows, TheFaintPartsOfAnIceRingAreNone) {
  add_frame([](double x, double y) {
    return 5 + 100 * std::exp(-std::pow((std::hypot(x, y) - 160) / 4, 2) / 2) * x * x / (160 * 160);
  });
  expect_none();
}

TEST_F(DrawnShadows, ChipsWithWrongPedestalsAreNone) {
  gain = 10;
  read_noise = 2.5;
  offset = [](double x, double y) {
    return 3.5 * std::sin(2 * std::floor(x / 100) + 5 * std::floor(y / 100));
  };
  add_frame(flat(0.5));
  expect_none();
}

TEST_F(DrawnShadows, FramesWithoutBackgroundHaveNone) {
  for (const int count : {0, 60, 300}) {
    for (const double sigma : {1.0, 4.0}) {
      SCOPED_TRACE(fmt::format("{} spots of sigma {}", count, sigma));
      spot_count = count;
      spot_sigma_px = sigma;
      add_frame(flat(0));
      expect_none();
    }
  }
  spot_count = 0;  // the fringes of a small crystal
  add_frame([](double x, double y) {
    return 1 / (0.01 + std::pow(std::sin(x / 13), 2)) / (0.01 + std::pow(std::sin(y / 17), 2));
  });
  expect_none();
}

TEST_F(DrawnShadows, TheMaskDoesNotDependOnTheOrderOfReading) {
  for (int frame = 0; frame < 6; ++frame)
    add_frame(flat(20), [=](double x, double y) { return disc(x + 10 * frame, y); });
  shadows::Shadows forwards = survey();
  shadows::Shadows backwards = survey();
  std::vector<std::vector<std::int32_t>> expected(6);
  for (int frame = 0; frame < 6; ++frame) expected[frame] = masked_frame(forwards, frame);
  for (const int frame : {5, 3, 5, 0})
    EXPECT_TRUE(masked_frame(backwards, frame) == expected[frame]);
}

TEST_F(DrawnShadows, OnlyRowsLostToOneAreRelabelled) {
  add_frame(flat(5));
  add_frame(flat(5), disc);
  shadows::Shadows found = survey();
  const auto status_of = [&](int status, double x, std::uint32_t end_frame) {
    const std::array predictions{bb_prediction{x, 110, 0.5, 0, 0, 0, end_frame}};
    std::array<bb_reflection, 1> rows{};
    rows[0].status = status;
    rows[0].x = x;
    rows[0].y = 110;
    rows[0].signal_pixels = 50;
    found.relabel(predictions, rows);
    return rows[0].status;
  };
  EXPECT_EQ(status_of(BB_GAP, 350, 2), kShadowStatus);
  EXPECT_EQ(status_of(BB_GAP, 350, 1), BB_GAP);
  EXPECT_EQ(status_of(BB_GAP, 200, 2), BB_GAP);
  EXPECT_EQ(status_of(BB_EDGE, 399, 2), BB_EDGE);
}

}  // namespace
}  // namespace braggbench::test
