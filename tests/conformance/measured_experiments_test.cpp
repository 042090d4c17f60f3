// `integrate` on measured frames, against the tables that DIALS made of them.
#include <cmath>
#include <numbers>

#include <Eigen/Core>
#include <gmock/gmock.h>

#include "experiment/dials/prediction.hpp"
#include "tests/conformance/on_port_with_data.hpp"
#include "tests/helpers/named_columns.hpp"

namespace braggbench::test {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
// The tables have ten digits, and coordinates reach 1679.
constexpr double kPixelRounding = 2e-6;

// One data set, as `integrate` and DIALS see it.
class DataSet {
 public:
  DataSet(const std::string& name, const std::string& port, const std::string& options)
      : stem_(conformance_folder() / "integration" / name) {
    const Workspace workspace;
    const Outcome outcome = workspace.run(
        fmt::format("integrate --out r.tsv --spots s.tsv --port {} {}", port, options), {expt()});
    EXPECT_EQ(outcome.status, 0) << outcome;
    for (const NamedRow& row : read_named_rows(workspace.path("r.tsv")))
      reflections.emplace(row.lattice_and_index(), row);
    spots = read_named_rows(workspace.path("s.tsv"));
  }

  [[nodiscard]] std::string expt() const { return stem_ + ".expt"; }
  [[nodiscard]] NamedRows of_dials(const std::string& table) const {
    return read_named_rows(fmt::format("{}_{}.tsv", stem_, table));
  }

  // Beyond the ends of a scan an index may cross the sphere again, so z tells the two apart.
  [[nodiscard]] const NamedRow& ours(const NamedRow& theirs) const {
    auto [first, end] = reflections.equal_range(theirs.lattice_and_index());
    for (; first != end; ++first) {
      if (std::abs(first->second["z"] - theirs["z"]) < 1) return first->second;
    }
    throw std::runtime_error("no prediction for " + testing::PrintToString(theirs.words));
  }

  std::multimap<std::array<double, 4>, NamedRow> reflections;
  NamedRows spots;

 private:
  std::string stem_;
};

void expect_near(const NamedRow& ours, const NamedRow& theirs, const Words& columns,
                 double tolerance) {
  for (const std::string& column : columns)
    EXPECT_NEAR(ours[column], theirs[column], tolerance) << column;
}

// Returns their number.
std::size_t expect_same_predictions(const DataSet& data) {
  const NamedRows expected = data.of_dials("predicted");
  EXPECT_EQ(
      std::count_if(data.reflections.begin(), data.reflections.end(),
                    [](const auto& row) { return row.second["z"] >= 0 && row.second["z"] < 15; }),
      expected.size());
  for (const NamedRow& theirs : expected) {
    const NamedRow& ours = data.ours(theirs);
    expect_near(ours, theirs, {"panel", "x", "y"}, kPixelRounding);
    if (theirs.words.contains("entering")) {
      expect_near(ours, theirs, {"z", "entering"}, kPixelRounding);
      EXPECT_NEAR(std::remainder(ours["phi_deg"] * kDegree - theirs["phi_rad"], 360 * kDegree), 0,
                  5e-9);
    } else {
      EXPECT_NEAR(ours["delta_psi_deg"] * kDegree, theirs["delpsi_rad"], 1e-11);
    }
  }
  return expected.size();
}

std::size_t expect_same_spots(const DataSet& data) {
  const NamedRows expected = data.of_dials("strong");
  EXPECT_EQ(data.spots.size(), expected.size());
  for (const NamedRow& theirs : expected) {
    const auto ours = std::find_if(data.spots.begin(), data.spots.end(), [&](const NamedRow& spot) {
      return spot["panel"] == theirs["panel"] &&
             std::hypot(spot["x"] - theirs["x"], spot["y"] - theirs["y"], spot["z"] - theirs["z"]) <
                 kPixelRounding;
    });
    if (ours == data.spots.end()) {
      ADD_FAILURE() << "no spot for " << testing::PrintToString(theirs.words);
      continue;
    }
    EXPECT_EQ((*ours)["pixels"], theirs["n_pixels"]);
    EXPECT_EQ((*ours)["counts"], theirs["counts"]);
    expect_near(*ours, theirs, {"hf", "kf", "lf"}, 5e-8);
  }
  return expected.size();
}

// DIALS chooses other frames for a reflection, so its partiality is compared on those.
void expect_same_corrections(const DataSet& data, double tolerance) {
  InputContext context;
  const expt::Scan scan = *expt::read_experiments(read_file(data.expt()), {}, context)[0].scan;
  for (const NamedRow& theirs : data.of_dials("integrated")) {
    if (theirs["z"] < -30 || theirs["z"] >= 45) continue;
    const NamedRow& ours = data.ours(theirs);
    expect_near(ours, theirs, {"zeta", "lp", "qe", "d"}, tolerance);
    const auto fraction_on = [&](const NamedRow& frames) {
      return expt::recorded_fraction(scan, ours["zeta"], ours["z"], frames["z0"], frames["z1"]);
    };
    EXPECT_NEAR(fraction_on(theirs), theirs["partiality"], tolerance);
    EXPECT_NEAR(fraction_on(ours), ours["partiality"], 1e-8);
  }
}

class Agreement {
 public:
  void add(double ours, double theirs) {
    if (std::isnan(ours) || std::isnan(theirs)) return;
    ours_.push_back(ours);
    theirs_.push_back(theirs);
  }

  [[nodiscard]] std::size_t count() const { return ours_.size(); }
  [[nodiscard]] double scale() const { return all(ours_).sum() / all(theirs_).sum(); }
  [[nodiscard]] double correlation() const {
    const auto centred = [](const Eigen::ArrayXd& values) -> Eigen::VectorXd {
      return (values - values.mean()).matrix().normalized();
    };
    return centred(all(ours_)).dot(centred(all(theirs_)));
  }
  [[nodiscard]] double r_factor() const {
    return (all(ours_) / scale() - all(theirs_)).abs().sum() / all(theirs_).abs().sum();
  }
  void print(std::string_view name) const {
    fmt::print("{}: n {}, CC {:.5f}, scale {:.3f}, R {:.3f}\n", name, count(), correlation(),
               scale(), r_factor());
  }

 private:
  static Eigen::ArrayXd all(const std::vector<double>& values) {
    return Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values));
  }

  std::vector<double> ours_;
  std::vector<double> theirs_;
};

// One figure for all reflections is that of the brightest, and hides what happens to the faint.
class Shells {
 public:
  struct Bounds {
    double least_d_A;
    double least_scale;
    double most_scale;
    double least_correlation;
  };

  // DIALS's variances are for a gain of 1.
  Shells(std::vector<Bounds> bounds, double gain)
      : bounds_(std::move(bounds)), gain_(gain), shells_(bounds_.size()) {}

  void add(const NamedRow& ours, double intensity, double variance) {
    std::size_t number = 0;
    while (ours["d"] <= bounds_.at(number).least_d_A) ++number;
    Shell& shell = shells_[number];
    if (std::isnan(intensity)) return;
    ++shell.of_dials;
    if (!ours.is_ok()) return;
    shell.intensities.add(ours["intensity"], intensity);
    shell.over_sigmas.add(ours["intensity"] / std::sqrt(ours["variance"]),
                          intensity / std::sqrt(gain_ * variance));
  }

  void expect_agreement(std::string_view name, double least_share) const {
    for (std::size_t number = 0; number < shells_.size(); ++number) {
      const auto& [intensities, over_sigmas, of_dials] = shells_[number];
      const Bounds& bounds = bounds_[number];
      fmt::print("{}, d over {}: {} of {}, scale {:.3f}, CC {:.4f}, I/sigma {:.2f}\n", name,
                 bounds.least_d_A, intensities.count(), of_dials, intensities.scale(),
                 intensities.correlation(), over_sigmas.scale());
      SCOPED_TRACE(bounds.least_d_A);
      EXPECT_GE(static_cast<double>(intensities.count()), least_share * of_dials);
      EXPECT_GE(intensities.scale(), bounds.least_scale);
      EXPECT_LE(intensities.scale(), bounds.most_scale);
      EXPECT_GE(intensities.correlation(), bounds.least_correlation);
      EXPECT_GE(over_sigmas.scale(), 0.8);
    }
  }

 private:
  struct Shell {
    Agreement intensities;
    Agreement over_sigmas;
    double of_dials = 0;
  };

  std::vector<Bounds> bounds_;
  double gain_;
  std::vector<Shell> shells_;
};

using MeasuredExperiments = OnPortWithAllData;

TEST_P(MeasuredExperiments, ThaumatinStillsAgreeWithDials) {
  std::vector<Shells::Bounds> bounds;
  for (const double d_A : {4.0, 2.8, 2.3, 2.0, 1.8, 0.0})
    bounds.push_back({d_A, 0.87, 1.10, d_A > 0 ? 0.95 : 0.85});
  Shells shells(bounds, 1);
  for (const std::string name : {"still2", "still5"}) {
    const DataSet data("thaumatin/" + name, GetParam(), "");
    for (const NamedRow& theirs : data.of_dials("integrated")) {
      const auto ours = data.reflections.find(theirs.lattice_and_index());
      ASSERT_NE(ours, data.reflections.end()) << testing::PrintToString(theirs.words);
      shells.add(ours->second, theirs["i_sum"], theirs["var_sum"]);
    }
  }
  shells.expect_agreement("thaumatin", 0.9);
}

TEST_P(MeasuredExperiments, ThermolysinStillsAgreeWithDials) {
  // In the last shell a mean spot has one photon, and the two programs' noise is all there is.
  Shells shells({{5, 0.95, 1.05, 0.99},
                 {3.5, 0.95, 1.05, 0.98},
                 {2.8, 0.95, 1.05, 0.97},
                 {2.3, 0.87, 1.10, 0.85},
                 {0, 0.6, 1.4, 0.5}},
                25);
  Agreement plane;
  std::size_t predictions = 0;
  std::size_t spots = 0;
  for (const std::string name : {"still401", "still601", "still701", "still801"}) {
    SCOPED_TRACE(name);
    const DataSet data("thermolysin/" + name, GetParam(),
                       "--gain 25 --threshold 100 --min-spot-size 2");
    predictions += expect_same_predictions(data);
    spots += expect_same_spots(data);
    for (const NamedRow& theirs : data.of_dials("integrated")) {
      plane.add(data.ours(theirs)["intensity"], theirs["i_plane"]);
      shells.add(data.ours(theirs), theirs["i_plane"], theirs["var_plane"]);
    }
  }
  EXPECT_EQ(predictions, 1591U);
  EXPECT_EQ(spots, 466U);
  shells.expect_agreement("thermolysin", 0.95);
  plane.print("stills, summed over a plane");
  EXPECT_GE(plane.count(), 1470U);
  EXPECT_GE(plane.correlation(), 0.995);
  EXPECT_NEAR(plane.scale(), 1, 0.05);
  EXPECT_LE(plane.r_factor(), 0.11);
}

TEST_P(MeasuredExperiments, SweepsAgreeWithDials) {
  Shells shells({{1.2, 0.97, 1.03, 0.995}, {0.8, 0.97, 1.03, 0.995}, {0, 0.9, 1.1, 0.995}}, 1);
  Agreement summed;
  Agreement fitted;
  std::size_t predictions = 0;
  std::size_t spots = 0;
  for (const std::string name : {"sweep1", "sweep2", "sweep3", "sweep4"}) {
    SCOPED_TRACE(name);
    const DataSet data("lcysteine/" + name, GetParam(), "");
    predictions += expect_same_predictions(data);
    spots += expect_same_spots(data);
    // The scan axis of the last is 3e-5 too long, and DIALS leaves it so in zeta and lp.
    expect_same_corrections(data, name == "sweep4" ? 5e-5 : 1e-8);
    for (const NamedRow& theirs : data.of_dials("integrated")) {
      if (theirs["partiality"] < 0.9) continue;
      const NamedRow& ours = data.ours(theirs);
      summed.add(ours["intensity"], theirs["i_sum"]);
      shells.add(ours, theirs["i_sum"], theirs["var_sum"]);
      if (theirs["pub_partiality"] >= 0.9)
        fitted.add(ours["intensity"] / ours["partiality"], theirs["pub_i_prf"]);
    }
  }
  EXPECT_EQ(predictions, 129U);
  EXPECT_EQ(spots, 159U);
  shells.expect_agreement("L-cysteine", 0.8);
  summed.print("sweeps, summed");
  EXPECT_GE(summed.count(), 80U);  // of 86
  EXPECT_GE(summed.correlation(), 0.9999);
  EXPECT_LE(summed.r_factor(), 0.02);
  fitted.print("sweeps, profile-fitted");
  EXPECT_GE(fitted.count(), 50U);  // of 55
  EXPECT_GE(fitted.correlation(), 0.995);
}

TEST_P(MeasuredExperiments, TheirCasesPass) {
  const Outcome outcome = Workspace().run(
      "validate --suite real --kernel spot_finding --kernel integration --port", {GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, testing::HasSubstr("5 passed"));
}

INSTANTIATE_TEST_SUITE_P(Ports, MeasuredExperiments,
                         testing::Values("reference", "openmp:tuned", "cuda:tuned"), port_label);

}  // namespace
}  // namespace braggbench::test
