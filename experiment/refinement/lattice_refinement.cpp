#include "experiment/refinement/lattice_refinement.hpp"

#include <map>
#include <numbers>

#include "experiment/dials/widths/mosaic_blocks.hpp"
#include "experiment/lattices/lattice_problem.hpp"
#include "experiment/refinement/least_squares.hpp"
#include "reference/lattices.hpp"
#include "support/units.hpp"

namespace braggbench::expt {
namespace {

constexpr std::size_t kLeastIndexedSpots = 8;
constexpr std::size_t kMostFittedSpots = 4000;
constexpr int kCycles = 4;
// Of a spot that is no outlier. A still's misses have long tails, from the spread of wavelengths.
constexpr double kMostSigmasOnStill = 2.55;
constexpr double kMostSigmasOnSweep = 3.5;
// How far each part of the model is expected to be off. The spots outweigh these, unless they leave
// that part open.
constexpr double kCrystalSigma = 0.01;  // in radians, and as a strain
constexpr double kDetectorShiftSigmaMm = 1;
constexpr double kDetectorTurnSigmaRad = 0.01;
constexpr double kBeamSigmaRad = 0.002;
constexpr double kSweepTurnSigmaRad = 0.002;

struct Match {
  std::size_t member;
  IndexedSpot indexed;
  Sighting sighting;
};

class LatticeRefiner {
 public:
  LatticeRefiner(const CaptureGroup& group, const Matrix3d& direct_A,
                 const CrystalSymmetry& symmetry)
      : group_(group),
        symmetry_(symmetry),
        direct_A_(direct_A),
        turns_(group.size(), Matrix3d::Identity()) {
    for (const Spotted* member : group) captures_.push_back(member->capture);
  }

  bool refine() {
    const bool is_sweep = captures_[0].experiment.scan.has_value();
    const bool moves_detector = is_sweep && group_[0]->lattices.empty();
    match_within(1);
    for (int cycle = 0; cycle < kCycles && matches_.size() >= kLeastIndexedSpots; ++cycle) {
      fit(moves_detector);
      const Scatter scatter = present_scatter();
      match_within(2);
      std::erase_if(matches_, [&](const Match& match) {
        return !scatter.admits(match.indexed.foreseen.miss,
                               is_sweep ? kMostSigmasOnSweep : kMostSigmasOnStill);
      });
    }
    if (matches_.size() < kLeastIndexedSpots) return false;
    fit(moves_detector);
    return std::ranges::none_of(group_[0]->lattices,
                                [&](const FoundLattice& earlier) { return repeats(earlier); });
  }

  void store() const {
    for (std::size_t n = 0; n < group_.size(); ++n) {
      group_[n]->capture = captures_[n];
      group_[n]->lattices.push_back({{direct_A_ * turns_[n], symmetry_.hall_symbol()}, {}});
    }
    for (const Match& match : matches_)
      group_[match.member]->lattices.back().spots.push_back(match.indexed);
  }

  double squared_misses_with(const Matrix3d& change) {
    for (std::size_t n = 0; n < group_.size(); ++n) {
      for (const IndexedSpot& one : group_[n]->lattices.front().spots)
        matches_.push_back(
            {n, {one.spot, change * one.index, one.foreseen}, sighting_of(n, one.spot)});
    }
    fit(false);
    double sum = 0;
    for (const Match& match : matches_) sum += match.indexed.foreseen.miss.head<2>().squaredNorm();
    return sum;
  }

 private:
  [[nodiscard]] Sighting sighting_of(std::size_t member, std::size_t spot) const {
    Sighting sighting(captures_[member].experiment, group_[member]->spots[spot]);
    sighting.to_crystal = turns_[member] * sighting.to_crystal;
    sighting.spot_per_A = turns_[member] * sighting.spot_per_A;
    return sighting;
  }
  [[nodiscard]] Matrix3d reduced_A(const Matrix3d& direct_A) const {
    return reference::reduced(symmetry_.to_primitive() * direct_A);
  }

  // Within five degrees, as in DIALS, under any symmetry of the lattice.
  [[nodiscard]] bool repeats(const FoundLattice& earlier) const {
    const Matrix3d own_A = reduced_A(direct_A_);
    const Matrix3d other_A = reduced_A(earlier.crystal.direct_A);
    const Matrix3d nearest_A = Matrix3d((own_A * other_A.inverse()).array().rint()) * other_A;
    return (own_A.inverse() * nearest_A - Matrix3d::Identity()).norm() <
           std::numbers::sqrt2 * 5 / kDegreesPerRadian;
  }

  [[nodiscard]] Scatter present_scatter() const {
    std::vector<Vector3d> misses;
    misses.reserve(matches_.size());
    for (const Match& match : matches_) misses.push_back(match.indexed.foreseen.miss);
    return Scatter(misses);
  }

  // Takes the free spots that lie within so many tolerances of a node.
  void match_within(double tolerances) {
    const reference::Lattice lattice(reduced_A(direct_A_));
    const double reach_per_A = tolerances * usual_tolerance_per_A(lattice.basis_A());
    matches_.clear();
    for (std::size_t member = 0; member < group_.size(); ++member) {
      std::vector<bool> is_taken(group_[member]->spots.size());
      for (const FoundLattice& earlier : group_[member]->lattices) {
        for (const IndexedSpot& one : earlier.spots) is_taken[one.spot] = true;
      }
      for (std::size_t spot = 0; spot < is_taken.size(); ++spot) {
        const Sighting sighting = sighting_of(member, spot);
        if (is_taken[spot] || !lattice.is_within(sighting.spot_per_A, reach_per_A)) continue;
        const Vector3d node = lattice.node_per_A(sighting.spot_per_A);
        const Foreseen foreseen = foresee(sighting, node, Motion::Identity(), sighting.s0_per_A);
        if (foreseen.miss.allFinite())
          matches_.push_back(
              {member, {spot, (direct_A_ * node).array().rint(), foreseen}, sighting});
      }
    }
    if (!captures_[0].experiment.scan) keep_nearest_of_each_node();
  }

  void keep_nearest_of_each_node() {
    const auto key = [](const Match& match) {
      const Vector3d& index = match.indexed.index;
      return std::array{index.x(), index.y(), index.z(),
                        match.indexed.foreseen.miss.head<2>().norm()};
    };
    std::ranges::sort(matches_, {}, key);
    const auto is_repeat = [](const Match& one, const Match& next) {
      return one.indexed.index == next.indexed.index;
    };
    matches_.erase(std::unique(matches_.begin(), matches_.end(), is_repeat), matches_.end());
  }

  // Sweeps whose detectors were in one place share its six parameters. One more tilts the beam
  // towards the first rotation axis; a tilt about that axis would only turn the crystal.
  struct Instrument {
    std::vector<std::size_t> places;  // for each member
    std::vector<Vector3d> pivots_mm;  // for each place
    Vector3d beam_tilt_axis = Vector3d::Zero();

    [[nodiscard]] Eigen::Index count() const {
      return pivots_mm.empty() ? 0 : 1 + 6 * std::ssize(pivots_mm);
    }
    [[nodiscard]] Matrix3d beam_turn(const Eigen::VectorXd& moves) const {
      return pivots_mm.empty() ? Matrix3d::Identity() : turn_about(beam_tilt_axis, moves[0]);
    }
    [[nodiscard]] Motion motion(std::size_t member, const Eigen::VectorXd& moves) const {
      if (pivots_mm.empty()) return Motion::Identity();
      const auto first = static_cast<Eigen::Index>(1 + 6 * places[member]);
      return motion_of(moves.segment<3>(first), moves.segment<3>(first + 3),
                       pivots_mm[places[member]]);
    }
  };

  [[nodiscard]] Instrument movable_instrument() const {
    Instrument instrument;
    std::map<Json, std::size_t> places;
    for (const Capture& capture : captures_) {
      Json detector = capture.entry["detector"];
      const auto [place, is_new] = places.emplace(detector, places.size());
      instrument.places.push_back(place->second);
      if (is_new)
        instrument.pivots_mm.push_back(
            centre_mm(tiles_at(detector, 0).front(), *capture.experiment.detector));
    }
    const Pose pose = captures_[0].experiment.pose_at(0);
    instrument.beam_tilt_axis = pose.s0_per_A.cross(pose.axis).normalized();
    return instrument;
  }

  void move_instrument(const Instrument& instrument, const Eigen::VectorXd& moves) {
    for (std::size_t member = 0; member < captures_.size(); ++member) {
      Capture& capture = captures_[member];
      Json detector = capture.entry["detector"];
      move_tile(detector, tiles_at(detector, 0).front(), instrument.motion(member, moves));
      capture.entry.set("detector", std::move(detector));
      Json beam = capture.entry["beam"];
      beam["direction"] = json_of(
          Vector3d(instrument.beam_turn(moves) * -capture.experiment.beam.s0_per_A.normalized()));
      capture.entry.set("beam", std::move(beam));
      capture.experiment = experiment_of(capture.entry, capture.experiment.images[0].file);
    }
  }

  void fit(bool moves_detector) {
    const CrystalMoves crystal(direct_A_, symmetry_);
    const Instrument instrument = moves_detector ? movable_instrument() : Instrument();
    // The parameters are those of the instrument, of the sweeps' turns, and of the crystal.
    const Eigen::Index turn_count = group_.size() > 1 ? 3 * std::ssize(group_) : 0;
    const auto turn_of = [&](std::size_t member, const Eigen::VectorXd& moves) -> Matrix3d {
      if (turn_count == 0) return Matrix3d::Identity();
      return turn_by(moves.segment<3>(instrument.count() + 3 * static_cast<Eigen::Index>(member)));
    };
    Eigen::VectorXd sigmas =
        Eigen::VectorXd::Constant(instrument.count() + turn_count + crystal.count(), kCrystalSigma);
    sigmas.segment(instrument.count(), turn_count).fill(kSweepTurnSigmaRad);
    for (Eigen::Index n = 0; n < instrument.count(); ++n)
      sigmas[n] = n == 0            ? kBeamSigmaRad
                  : (n - 1) % 6 < 3 ? kDetectorShiftSigmaMm
                                    : kDetectorTurnSigmaRad;

    const Vector3d weights = present_scatter().sigmas.cwiseInverse();
    const std::size_t stride = 1 + (matches_.size() - 1) / kMostFittedSpots;
    const auto count = static_cast<Eigen::Index>(1 + (matches_.size() - 1) / stride);
    const auto residuals = [&](const Eigen::VectorXd& moves, Eigen::Ref<Eigen::VectorXd> out) {
      const Matrix3d reciprocal = crystal.moved_A(moves.tail(crystal.count())).inverse();
      const Matrix3d beam_turn = instrument.beam_turn(moves);
      std::vector<Motion> motions;
      std::vector<Matrix3d> reciprocals;
      for (std::size_t n = 0; n < captures_.size(); ++n) {
        motions.push_back(instrument.motion(n, moves));
        reciprocals.emplace_back(turn_of(n, moves).transpose() * reciprocal);
      }
      for (Eigen::Index n = 0; n < count; ++n) {
        const auto& [member, indexed, sighting] = matches_[n * stride];
        out.segment<3>(3 * n) =
            weights.cwiseProduct(foresee(sighting, reciprocals[member] * indexed.index,
                                         motions[member], beam_turn * sighting.s0_per_A)
                                     .miss);
      }
    };
    const Eigen::VectorXd moves = least_squares(residuals, 3 * count, sigmas);

    direct_A_ = crystal.moved_A(moves.tail(crystal.count()));
    for (std::size_t n = 0; n < turns_.size(); ++n) turns_[n] = turn_of(n, moves) * turns_[n];
    if (moves_detector) move_instrument(instrument, moves);
    const Matrix3d reciprocal = direct_A_.inverse();
    for (auto& [member, indexed, sighting] : matches_) {
      sighting = sighting_of(member, indexed.spot);
      indexed.foreseen =
          foresee(sighting, reciprocal * indexed.index, Motion::Identity(), sighting.s0_per_A);
    }
  }

  const CaptureGroup& group_;
  const CrystalSymmetry& symmetry_;
  Matrix3d direct_A_;
  // No goniometer is exact, so each of several sweeps may turn the crystal a little.
  std::vector<Matrix3d> turns_;
  std::vector<Capture> captures_;
  std::vector<Match> matches_;
};

void add_mosaic_blocks(Spotted& still) {
  FoundLattice& lattice = still.lattices.back();
  Experiment experiment = still.capture.experiment;
  experiment.crystal = lattice.crystal;
  std::vector<bb_spot> spots;
  for (const IndexedSpot& one : lattice.spots) {
    const Spot& spot = still.spots[one.spot];
    spots.push_back({static_cast<double>(spot.panel), spot.point_px.x(), spot.point_px.y(), spot.z,
                     0, spot.counts});
  }
  const MosaicBlocks blocks = estimate_mosaic_blocks(experiment, spots);
  lattice.crystal.half_mosaicity_rad = blocks.half_mosaicity_rad;
  lattice.crystal.domain_size_A = blocks.domain_size_A;
}

}  // namespace

bool add_refined_lattice(const CaptureGroup& group, const Matrix3d& direct_A,
                         const CrystalSymmetry& symmetry) {
  LatticeRefiner refiner(group, direct_A, symmetry);
  if (!refiner.refine()) return false;
  refiner.store();
  if (!group[0]->capture.experiment.scan) add_mosaic_blocks(*group[0]);
  return true;
}

double squared_misses_under(const CaptureGroup& group, const Matrix3d& change,
                            const CrystalSymmetry& symmetry) {
  return LatticeRefiner(group, change * group[0]->lattices.front().crystal.direct_A, symmetry)
      .squared_misses_with(change);
}

}  // namespace braggbench::expt
