// The ports' search for lattices, and the ways in which an indexer goes wrong.
#include <span>

#include "kernels/common/faults_device.hpp"
#include "ports/common/algorithms/indexing/indexer.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

bool is_none(const Mat3& lattice_A) { return squared_norm(lattice_A) == 0; }

Mat3 turned(const Mat3& lattice_A, Vec3 axis, double angle_rad) {
  const auto turn = [&](Vec3 vector) { return rotate(vector, normalised(axis), angle_rad); };
  return {turn(lattice_A.x), turn(lattice_A.y), turn(lattice_A.z)};
}

struct SearchPlan {
  using Problem = bb_indexing;
  using Element = Mat3;
  static constexpr const char* kKernel = "indexing";

  explicit SearchPlan(const bb_indexing& given)
      : problem(given), spot_counts(given.spot_counts, given.spot_counts + given.frame_count) {}

  [[nodiscard]] std::uint64_t output_count() const {
    return std::uint64_t{problem.frame_count} * problem.max_lattices;
  }

  void run(Context& /*context*/, Mat3* lattices_A) {
    problem.spot_counts = spot_counts.data();
    Indexer<StepDevice, UnrolledLanes<16>> indexer(device);
    indexer.load(problem, 0);
    indexer.run(lattices_A);
    for (std::uint64_t first = 0; first < output_count(); first += problem.max_lattices)
      finish({lattices_A + first, problem.max_lattices}, as_mat3(problem.cell_A));
  }

  bb_indexing problem;
  std::vector<std::uint32_t> spot_counts;
  FrameContext device;
  void (*finish)(std::span<Mat3> of_frame, const Mat3& cell_A) = [](std::span<Mat3>, const Mat3&) {
  };
};

template <Mat3 (*kChange)(const Mat3&)>
void change_each(SearchPlan& plan) {
  plan.finish = [](std::span<Mat3> lattices_A, const Mat3&) {
    for (Mat3& lattice_A : lattices_A) {
      if (!is_none(lattice_A)) lattice_A = kChange(lattice_A);
    }
  };
}

Mat3 doubled(const Mat3& m) { return {m.x + m.y, m.x - m.y, m.z}; }
Mat3 halved(const Mat3& m) { return {m.x, m.y, 0.5 * m.z}; }
Mat3 by_columns(const Mat3& m) { return transposed(m); }
Mat3 as_reciprocal(const Mat3& m) { return transposed(inverse(m)); }
Mat3 on_a_grid(const Mat3& m) { return turned(m, {1, 2, 3}, 0.01); }
// A cubic lattice shares a third of its nodes with this twin.
Mat3 twinned(const Mat3& m) { return turned(m, m.x + m.y + m.z, kPi); }

constexpr Injection<SearchPlan> kSearchFaults[] = {
    {{"cell-doubled", "index-still", "The cell has twice the volume, and indexes every spot"},
     change_each<doubled>},
    {{"cell-halved", "index-still", "The cell has half the volume, and indexes every other spot"},
     change_each<halved>},
    {{"axes-in-columns", "index-still", "The axes are written as columns"},
     change_each<by_columns>},
    {{"reciprocal-axes", "index-still", "a*, b* and c* are written"}, change_each<as_reciprocal>},
    {{"lattice-not-fitted", "index-cubic", "The orientation is that of a grid, half a degree off"},
     change_each<on_a_grid>},
    {{"twin-lattice", "index-cubic", "It finds a twin that shares a third of the spots"},
     change_each<twinned>},
    {{"first-lattice-only", "index-several", "It stops after one lattice"},
     [](SearchPlan& plan) {
       plan.finish = [](std::span<Mat3> lattices_A, const Mat3&) {
         std::fill(lattices_A.begin() + 1, lattices_A.end(), Mat3{});
       };
     }},
    {{"spots-not-removed", "index-several", "Each search finds the first lattice again"},
     [](SearchPlan& plan) {
       plan.finish = [](std::span<Mat3> lattices_A, const Mat3&) {
         for (Mat3& later_A : lattices_A.subspan(1)) {
           if (!is_none(later_A)) later_A = {lattices_A[0].y, lattices_A[0].z, lattices_A[0].x};
         }
       };
     }},
    {{"lattice-from-noise", "index-noise", "The best fit is reported, however poor it is"},
     [](SearchPlan& plan) {
       plan.device.replace_for_teams<NextRound>([](const NextRound& step, Wave& wave, auto frame) {
         NextRound credulous = step;
         credulous.scene.plan.chance *= 1e-3;
         credulous(wave, frame);
       });
     }},
    {{"cell-kept-rigid", "index-larger-cell", "The cell is never refined"},
     [](SearchPlan& plan) {
       plan.finish = [](std::span<Mat3> lattices_A, const Mat3& cell_A) {
         for (Mat3& lattice_A : lattices_A) {
           if (is_none(lattice_A)) continue;
           lattice_A =
               std::cbrt(std::abs(determinant(cell_A) / determinant(lattice_A))) * lattice_A;
         }
       };
     }},
    {{"one-hand-only", "index-triclinic", "Of a vector and its opposite, only one is tried"},
     [](SearchPlan& plan) {
       using Turn = TurnCell<UnrolledLanes<16>>;
       plan.device.replace_for_teams<Turn>([](const Turn& step, Wave& wave, auto number) {
         Turn one_handed = step;
         for (SoughtVector& vector : one_handed.scene.plan.vectors) vector.hands = 1;
         one_handed(wave, number);
       });
     }},
    {{"last-frame-unindexed", "index-several", "The last frame's spots are left out"},
     [](SearchPlan& plan) { plan.spot_counts.back() = 0; }},
};

}  // namespace

void indexing_faults(Catalogue& catalogue) {
  catalogue.add<SearchPlan, kSearchFaults>(
      {.small = "index-still", .past_65536 = "index-few-hits", .timed = "index-several"});
}

}  // namespace braggbench::ports::faults
