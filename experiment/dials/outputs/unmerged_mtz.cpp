#include "experiment/dials/outputs/unmerged_mtz.hpp"

#include <algorithm>
#include <map>

#include <Eigen/Cholesky>
#include <gemmi/mtz.hpp>

#include "support/units.hpp"

namespace braggbench::expt {
namespace {

// Places in a batch header, with the names that CCP4's library gives them.
enum BatchInteger { kNcryst = 12, kLdtype = 14, kJsaxs = 15, kNgonax = 17, kNdet = 19 };
enum BatchReal {
  kUmat = 6,
  kPhistt = 36,
  kPhiend = 37,
  kScanax = 38,
  kBscale = 43,
  kPhirange = 47,
  kE1 = 59,
  kSource = 80,
  kSo = 83,
  kDx = 111,
  kDetlmX = 114,
  kDetlmY = 116,
};
// The values of kLdtype: spots on one image, or on several.
constexpr int kSpots2d = 1;
constexpr int kSpots3d = 2;
constexpr std::size_t kMostBatches = 999999;

const gemmi::SpaceGroup* group_of(const Experiment& experiment) {
  return gemmi::find_spacegroup_by_ops(
      gemmi::symops_from_hall(experiment.crystal.hall_symbol.c_str()));
}

double wavelength_of(const Experiment& experiment) { return 1 / experiment.beam.s0_per_A.norm(); }

// a, b, c in angstrom and the angles in degrees.
using CellParameters = std::array<double, 6>;

CellParameters cell_parameters(const Matrix3d& edges) {
  const auto angle_deg = [&](int one, int other) {
    return kDegreesPerRadian *
           std::acos(edges.row(one).normalized().dot(edges.row(other).normalized()));
  };
  return {edges.row(0).norm(), edges.row(1).norm(), edges.row(2).norm(),
          angle_deg(1, 2),     angle_deg(0, 2),     angle_deg(0, 1)};
}

// The median of each parameter.
CellParameters typical_cell(std::span<const Experiment> experiments) {
  CellParameters typical{};
  for (std::size_t n = 0; n < typical.size(); ++n) {
    std::vector<double> values;
    for (const Experiment& experiment : experiments)
      values.push_back(cell_parameters(experiment.crystal.direct_A)[n]);
    const auto median = values.begin() + (std::ssize(values) - 1) / 2;
    std::nth_element(values.begin(), median, values.end());
    typical[n] = *median;
  }
  return typical;
}

// U of A = U B. Busing and Levy's B is the upper triangular factor of the reciprocal metric.
Matrix3d orientation_of(const Matrix3d& direct_A) {
  const Matrix3d a = direct_A.inverse();
  const Matrix3d b = (a.transpose() * a).llt().matrixU();
  return a * b.inverse();
}

double angle_deg_at(const Experiment& experiment, double z) {
  return experiment.scan ? kDegreesPerRadian * experiment.scan->angle_rad(z) : 0;
}

// Vectors are in the laboratory frame of the .expt. Readers need an axis to set up their own frame,
// so a still is a turn by 0 about one that is at a right angle to the beam.
void add_batches(const Experiment& experiment, int dataset, gemmi::Mtz& mtz) {
  const std::optional<Scan>& scan = experiment.scan;
  const Panel& panel = experiment.detector->panels().front();
  gemmi::Mtz::Batch batch;
  const auto put = [&](int place, const auto& values) {
    std::copy_n(values.data(), values.size(), batch.floats.begin() + place);
  };
  batch.ints[kNcryst] = batch.ints[kJsaxs] = batch.ints[kNgonax] = batch.ints[kNdet] = 1;
  batch.ints[kLdtype] = scan ? kSpots3d : kSpots2d;
  batch.axes = {"AXIS"};
  batch.set_dataset_id(dataset);
  batch.floats[kBscale] = 1;
  batch.floats[kDx] = std::abs(panel.origin_mm.dot(panel.fast.cross(panel.slow)));
  batch.floats[kDetlmX] = panel.fast_count;
  batch.floats[kDetlmY] = panel.slow_count;
  batch.floats[kPhirange] = scan ? kDegreesPerRadian * scan->step_rad : 0;
  for (std::uint32_t frame = 0; frame < experiment.images.size(); ++frame) {
    const Pose pose = experiment.pose_at(frame + 0.5);
    const Vector3d& s0 = pose.s0_per_A;
    const Vector3d to_source = -s0.normalized();
    const Vector3d axis = scan ? pose.axis : to_source.unitOrthogonal();
    const Matrix3d direct_A =  // turned back to an angle of 0
        pose.direct_A * turn_about(axis, angle_deg_at(experiment, frame + 0.5) / kDegreesPerRadian);
    batch.number = static_cast<int>(mtz.batches.size()) + 1;
    batch.title = fmt::format("Lattice {}, {}", experiment.lattice,
                              scan ? fmt::format("image {}", scan->first_image + frame) : "still");
    batch.set_cell(gemmi::UnitCell(cell_parameters(direct_A)));
    batch.set_wavelength(static_cast<float>(1 / s0.norm()));
    put(kUmat, orientation_of(direct_A));
    put(kScanax, axis);
    put(kE1, axis);
    put(kSource, Vector3d(to_source.array().round()));
    put(kSo, to_source);
    batch.floats[kPhistt] = angle_deg_at(experiment, frame);
    batch.floats[kPhiend] = angle_deg_at(experiment, frame + 1);
    mtz.batches.push_back(batch);
  }
}

// Each pulse of a free-electron laser has its own wavelength, yet all make one dataset.
double mean_wavelength_of_stills(std::span<const Experiment> experiments) {
  double sum_A = 0;
  double count = 0;
  for (const Experiment& experiment : experiments) {
    if (experiment.scan) continue;
    sum_A += wavelength_of(experiment);
    ++count;
  }
  return sum_A / std::max(count, 1.0);
}

// One for each wavelength.
int dataset_for(double wavelength_A, gemmi::Mtz& mtz) {
  for (const gemmi::Mtz::Dataset& dataset : mtz.datasets) {
    if (std::abs(dataset.wavelength - wavelength_A) < 1e-4) return dataset.id;
  }
  gemmi::Mtz::Dataset& added = mtz.add_dataset(fmt::format("wavelength{}", mtz.datasets.size()));
  added.project_name = "braggbench";
  added.crystal_name = "crystal";
  added.wavelength = wavelength_A;
  return added.id;
}

}  // namespace

void require_fit_for_mtz(std::span<const Experiment> experiments) {
  std::size_t batches = 0;
  for (const Experiment& experiment : experiments) {
    if (group_of(experiment) == nullptr) {
      reject("an MTZ file has no name for the setting '{}'; reindex the crystal",
             experiment.crystal.hall_symbol);
    }
    if (group_of(experiment) != group_of(experiments.front())) {
      reject("an MTZ file has one space group, but those of lattices {} and {} differ",
             experiments.front().lattice, experiment.lattice);
    }
    batches += experiment.images.size();
  }
  if (batches > kMostBatches) reject("an MTZ file has no room for {} batches", batches);
}

std::string encode_unmerged_mtz(std::span<const Experiment> experiments,
                                std::span<const Integrated> reflections) {
  gemmi::Mtz mtz(true);
  mtz.title = "Integrated by braggbench";
  mtz.spacegroup = group_of(experiments.front());
  std::map<const Experiment*, double> first_batch;
  const double stills_wavelength_A = mean_wavelength_of_stills(experiments);
  for (const Experiment& experiment : experiments) {
    first_batch[&experiment] = static_cast<double>(mtz.batches.size() + 1);
    const double wavelength_A = experiment.scan ? wavelength_of(experiment) : stills_wavelength_A;
    add_batches(experiment, dataset_for(wavelength_A, mtz), mtz);
  }
  mtz.set_cell_for_all(gemmi::UnitCell(typical_cell(experiments)));
  for (const auto& [label, type] :
       std::initializer_list<std::pair<const char*, char>>{{"M/ISYM", 'Y'},
                                                           {"BATCH", 'B'},
                                                           {"I", 'J'},
                                                           {"SIGI", 'Q'},
                                                           {"FRACTIONCALC", 'R'},
                                                           {"XDET", 'R'},
                                                           {"YDET", 'R'},
                                                           {"ROT", 'R'},
                                                           {"LP", 'R'},
                                                           {"QE", 'R'}}) {
    mtz.add_column(label, type, 1, -1, false);
  }

  gemmi::UnmergedHklMover mover(mtz.spacegroup);
  std::vector<float> rows;
  for (const Integrated& row : reflections) {
    const Prediction& predicted = row.prediction;
    if (!row.is_summed() || predicted.partiality < kLeastPartialityInMtz) continue;
    Miller index = predicted.index;
    const double symmetry = mover.move_to_asu(index);
    const double frame =
        std::clamp<double>(std::floor(predicted.z), predicted.first_frame, predicted.end_frame - 1);
    rows.insert(rows.end(), index.begin(), index.end());
    for (const double value :
         {symmetry, first_batch.at(row.experiment) + frame,
          row.sums.intensity * predicted.correction(),
          std::sqrt(row.sums.variance) * predicted.correction(), predicted.partiality, row.sums.x,
          row.sums.y, angle_deg_at(*row.experiment, predicted.z), predicted.lorentz_polarisation,
          predicted.efficiency}) {
      rows.push_back(static_cast<float>(value));
    }
  }
  mtz.set_data(rows.data(), rows.size());
  std::string bytes;
  mtz.write_to_string(bytes);
  return bytes;
}

}  // namespace braggbench::expt
