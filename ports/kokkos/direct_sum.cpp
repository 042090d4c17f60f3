#include "ports/common/functors/direct_sum.hpp"

#include "ports/common/algorithms/gridded_sum/atomic_transformer.hpp"
#include "ports/common/algorithms/gridded_sum/gridded_sum.hpp"
#include "ports/kokkos/step_device.hpp"

#ifndef KOKKOS_ENABLE_SYCL
#include "ports/kokkos/fft_library.hpp"
#endif

namespace braggbench::ports::kokkos {
namespace {

// The classic design: one thread an index, with the atoms staged through the team's scratch.
struct SumBaseline {
  static constexpr std::uint32_t kStaged = 128;

  DirectSumScene scene;
  Borrowed<Complex64> factors;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const bb_direct_sum& problem = scene.problem;
    const Scratch<bb_atom> staged(team.team_scratch(0), std::size_t{kStaged});
    const std::uint64_t number = thread_number(team);
    // Threads past the last index still help with the staging.
    const Vec3 index = index_at(problem, smaller<std::uint64_t>(number, problem.index_count - 1));
    const double s_squared = s_squared_of(problem, index);
    Complex64 sum{};
    for (std::uint32_t first = 0; first < problem.atom_count; first += kStaged) {
      const std::uint32_t count = smaller(kStaged, problem.atom_count - first);
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count),
                           [&](std::uint32_t atom) { staged(atom) = problem.atoms[first + atom]; });
      team.team_barrier();
      for (std::uint32_t atom = 0; atom < count; ++atom)
        sum = sum + atom_term(scene, staged(atom), index, s_squared);
      team.team_barrier();
    }
    if (number < problem.index_count) factors(number) = lattice_sum(problem, index) * sum;
  }
};

// On a GPU a warp's threads mostly share a slice, so each position is one broadcast from the cache.
template <class Real>
struct SumPiecesInTeams {
  static constexpr unsigned kLeastBlocks = sizeof(Real) == sizeof(float) ? 4 : 3;
  static constexpr int kLanes = !kOnGpu ? 32 : sizeof(Real) == sizeof(float) ? 6 : 4;

  TunedDirectSum<Real> tuned;
  Partition partition;

  BB_FLATTEN KOKKOS_FUNCTION void operator()(const Member& team) const {
    if (thread_number(team) < partition.pieces())
      sum_piece<Lanes<kLanes>>(tuned, partition, thread_number(team));
  }
};

void run_baseline(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  const Borrowed<Complex64> output(factors, inputs.output_count());
  Teams<> teams = teams_for(context, output.size());
  teams.set_scratch_size(0, Kokkos::PerTeam(Scratch<bb_atom>::shmem_size(SumBaseline::kStaged)));
  launch_teams(context, teams, SumBaseline{inputs.plan_baseline(), output});
}

template <class Real>
void run_tuned(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  using Sum = SumPiecesInTeams<Real>;
  // A GPU wants many waves of blocks, so that the last, partly empty one costs little.
  constexpr DirectSumInputs::Capacity kCapacity{Sum::kLanes, kOnGpu ? 1U << 22U : 1024,
                                                kOnGpu ? 768 : 4096};
  const TunedDirectSum<Real> tuned = inputs.plan_tuned<Real>();
  const Partition partition = inputs.partition(tuned, kCapacity);
  launch_range(context, tuned.position_count(), 2048, ExpandPositions<Real>{tuned});
  launch_teams(context, teams_for<Sum::kLeastBlocks>(context, partition.pieces()),
               Sum{tuned, partition});
  add_shares(StepDevice<true>(context), {tuned.problem, partition, factors});
}

}  // namespace

std::vector<bb_variant> direct_sum_variants() {
  std::vector<bb_variant> direct{make_variant<run_baseline>("baseline", BB_FP64),
                                 make_variant<run_tuned<double>>("tuned", BB_FP64),
                                 make_variant<run_tuned<float>>("mixed", BB_MIXED)};
#ifdef KOKKOS_ENABLE_SYCL
  return direct;
#else
  using Transformer = AtomicTransformer<StepDevice<true>, GridFft, kOnGpu>;
  return with_gridded_variants<run_tuned<double>, Context, StepDevice<true>, Transformer>(
      std::move(direct));
#endif
}

}  // namespace braggbench::ports::kokkos
