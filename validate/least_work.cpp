#include "validate/least_work.hpp"

#include <algorithm>

#include "model/background.hpp"
#include "model/direct_sum.hpp"
#include "model/integration.hpp"
#include "model/reciprocal_map.hpp"
#include "model/simulation.hpp"
#include "ports/common/algorithms/direct_sum/mate_pairs.hpp"

namespace braggbench {
namespace {

// Operations for one ray, sample or term.
struct Cost {
  double fp64 = 0;
  double fp32 = 0;
  double special = 0;
};

constexpr Cost kRay{25};   // position, direction, solid angle and polarisation
constexpr Cost kCull{50};  // of a ray against the lattice, for compact spots

void add(bb_operations& work, double count, const Cost& each, Precision precision) {
  (precision == Precision::fp32 ? work.fp32 : work.fp64) += count * each.fp64;
  work.fp32 += count * each.fp32;
  work.special += count * each.special;
}

bb_operations bytes_moved(double memory_bytes, double link_bytes = 0) {
  return {sizeof(bb_operations), 0, 0, 0, memory_bytes, link_bytes};
}

bb_operations image_work(const Problem& problem, const bb_detector& detector, const Cost& ray,
                         const Cost& sample, Precision precision) {
  const auto pixels = static_cast<double>(detector.pixel_count);
  const auto masked = detector.mask == nullptr
                          ? 0
                          : std::count(detector.mask, detector.mask + detector.pixel_count, 0);
  const double live = pixels - static_cast<double>(masked);
  bb_operations work = bytes_moved(pixels * sizeof(double));
  add(work, live * detector.layer_count * detector.oversample * detector.oversample, ray,
      precision);
  add(work, problem.work().count * live / pixels, sample, precision);
  return work;
}

bb_operations frame_work(const Frames& frames, int readings) {
  const double bytes = frames.total_pixels() * sizeof(std::int32_t);
  return bytes_moved(bytes, frames.view().read_frame == nullptr ? 0 : readings * bytes);
}

}  // namespace

bb_operations simulation_work(const Problem& problem, Precision precision) {
  const bb_simulation& view = dynamic_cast<const SimulationProblem&>(problem).view();
  const bool is_fp64 = precision == Precision::fp64;
  const auto with = [&](const Cost& ray, const Cost& sample) {
    return image_work(problem, *view.detector, ray, sample, precision);
  };
  switch (view.crystal->shape) {
    case BB_SQUARE: return with(kRay, is_fp64 ? Cost{90} : Cost{6, 41, 1});
    case BB_ROUND: return with(kRay, is_fp64 ? Cost{79} : Cost{53, 20});
    default: return with({kRay.fp64 + kCull.fp64}, {});
  }
}

bb_operations background_work(const Problem& problem, Precision precision) {
  const bb_background& view = dynamic_cast<const BackgroundProblem&>(problem).view();
  return image_work(problem, *view.detector, kRay,
                    precision == Precision::fp64 ? Cost{7} : Cost{4, 3}, precision);
}

bb_operations noise_work(const Problem& problem, Precision /*precision*/) {
  return bytes_moved(problem.work().count * (sizeof(double) + sizeof(std::uint32_t)));
}

bb_operations direct_sum_work(const Problem& problem, Precision precision) {
  bb_operations work = bytes_moved(static_cast<double>(problem.outputs().front().size_bytes()));
  const bb_direct_sum& view = dynamic_cast<const DirectSumProblem&>(problem).view();
  const double pairs_per_site =
      ports::pair_mates(view.symmetry, view.symmetry_count).pairs_per_site;
  const auto isotropic = std::count_if(view.atoms, view.atoms + view.atom_count,
                                       [](const bb_atom& atom) { return atom.anisotropic == 0; });
  const double terms = problem.work().count;
  const double pairs =
      pairs_per_site == 0 ? 0 : terms / 2 * static_cast<double>(isotropic) / view.atom_count;
  const double phasors = terms - 2 * pairs + pairs / std::max(pairs_per_site, 1.0);
  const bool is_fp64 = precision == Precision::fp64;
  add(work, phasors, is_fp64 ? Cost{30} : Cost{3, 4, 2}, precision);
  add(work, pairs, is_fp64 ? Cost{17} : Cost{3, 3, 1}, precision);
  return work;
}

bb_operations spot_finding_work(const Problem& problem, Precision /*precision*/) {
  return frame_work(dynamic_cast<const SpotFindingProblem&>(problem).frames(), 1);
}

bb_operations integration_work(const Problem& problem, Precision /*precision*/) {
  const Frames& frames = dynamic_cast<const IntegrationProblem&>(problem).spot_finding().frames();
  return frame_work(frames, frames.view().is_sweep != 0 ? 2 : 1);
}

bb_operations reciprocal_map_work(const Problem& problem, Precision precision) {
  constexpr Cost kProjection{12};  // a matrix times a ray, and three roundings
  bb_operations work = frame_work(dynamic_cast<const ReciprocalMapProblem&>(problem).frames(), 1);
  work.memory_bytes += static_cast<double>(problem.outputs().front().size_bytes());
  add(work, problem.work().count, kProjection, precision);
  return work;
}

bb_operations fft_work(const Problem& problem, Precision /*precision*/) {
  return bytes_moved(problem.work().count * sizeof(bb_voxel) +
                     static_cast<double>(problem.outputs().front().size_bytes()));
}

}  // namespace braggbench
