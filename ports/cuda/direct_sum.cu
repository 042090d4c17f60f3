#include "ports/common/direct_sum_inputs.hpp"
#include "ports/cuda/linear_grid.cuh"
#include "ports/cuda/variants.hpp"

namespace braggbench::ports::cuda {
namespace {

template <class Real>
using Lanes = UnrolledLanes<sizeof(Real) == sizeof(float) ? 5 : 4>;
constexpr unsigned kWarp = 32;

// The classic design: one thread an index, with the atoms staged through shared memory.
__global__ void sum_baseline(const __grid_constant__ DirectSumScene scene, Complex64* factors) {
  __shared__ bb_atom staged[kLinearBlock];
  const bb_direct_sum& problem = scene.problem;
  // Threads past the last index still help with the staging.
  const Vec3 index =
      index_at(problem, smaller<std::uint64_t>(thread_number(), problem.index_count - 1));
  const double s_squared = s_squared_of(problem, index);
  Complex64 sum{};
  for (std::uint32_t first = 0; first < problem.atom_count; first += kLinearBlock) {
    const std::uint32_t count = smaller(kLinearBlock, problem.atom_count - first);
    if (threadIdx.x < count) staged[threadIdx.x] = problem.atoms[first + threadIdx.x];
    __syncthreads();
    for (std::uint32_t atom = 0; atom < count; ++atom)
      sum = sum + atom_term(scene, staged[atom], index, s_squared);
    __syncthreads();
  }
  if (thread_number() < problem.index_count)
    factors[thread_number()] = lattice_sum(problem, index) * sum;
}

// The wrong pattern, kept to be measured: one thread an atom, all adding to the same F.
__global__ void scatter_atoms(const __grid_constant__ DirectSumScene scene, Complex64* factors) {
  const bb_direct_sum& problem = scene.problem;
  if (thread_number() >= problem.atom_count) return;
  const bb_atom atom = problem.atoms[thread_number()];
  for (std::uint64_t number = 0; number < problem.index_count; ++number) {
    const Vec3 index = index_at(problem, number);
    const Complex64 term = atom_term(scene, atom, index, s_squared_of(problem, index));
    atomicAdd(&factors[number].re, term.re);
    atomicAdd(&factors[number].im, term.im);
  }
}

__global__ void apply_lattice(const __grid_constant__ bb_direct_sum problem, Complex64* factors) {
  const std::uint64_t number = thread_number();
  if (number < problem.index_count)
    factors[number] = lattice_sum(problem, index_at(problem, number)) * factors[number];
}

template <class Real>
__global__ void expand_positions(const __grid_constant__ TunedDirectSum<Real> tuned) {
  if (thread_number() < tuned.position_count()) expand_position(tuned, thread_number());
}

// A warp's threads mostly share a slice, so each position is one broadcast from the cache.
template <class Real>
__global__ void __launch_bounds__(kLinearBlock, sizeof(Real) == sizeof(float) ? 5 : 4)
    sum_pieces(const __grid_constant__ TunedDirectSum<Real> tuned, const Partition partition) {
  if (thread_number() < partition.pieces())
    sum_piece<Lanes<Real>>(tuned, partition, thread_number());
}

// kTeam threads, one or a warp, add up the shares of an index in a fixed order.
template <unsigned kTeam>
__global__ void add_shares(const __grid_constant__ bb_direct_sum problem, const Partition partition,
                           Complex64* factors) {
  const std::uint64_t number = thread_number() / kTeam;
  if (number >= problem.index_count) return;
  Complex64 sum = sum_of_shares(problem, partition, number, threadIdx.x % kTeam, kTeam);
  for (unsigned distance = kTeam / 2; distance > 0; distance /= 2) {
    sum = sum + Complex64{__shfl_down_sync(~0U, sum.re, distance),
                          __shfl_down_sync(~0U, sum.im, distance)};
  }
  if (threadIdx.x % kTeam == 0)
    factors[number] = lattice_sum(problem, index_at(problem, number)) * sum;
}

void run_baseline(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  launch_linear(context, inputs.output_count(), sum_baseline, inputs.plan_baseline(), factors);
}

struct ScatterInputs : DirectSumInputs {
  using DirectSumInputs::DirectSumInputs;

  void load(const bb_direct_sum& problem, std::uint64_t unchanged_parts) {
    if (static_cast<double>(problem.index_count) * problem.atom_count > 1e9) {
      throw Refusal(BB_UNSUPPORTED, "scatter is for small cases, of at most 1e9 atoms x indices");
    }
    DirectSumInputs::load(problem, unchanged_parts);
  }
};

void run_scatter(Context& context, ScatterInputs& inputs, Complex64* factors) {
  const DirectSumScene scene = inputs.plan_baseline();
  check(cudaMemsetAsync(factors, 0, inputs.output_count() * sizeof *factors, context.stream()),
        "clearing the sums");
  launch_linear(context, scene.problem.atom_count, scatter_atoms, scene, factors);
  launch_linear(context, inputs.output_count(), apply_lattice, scene.problem, factors);
}

template <class Real>
void run_tuned(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  const TunedDirectSum<Real> tuned = inputs.plan_tuned<Real>();
  const bb_direct_sum& problem = tuned.scene.problem;
  // Many waves of blocks, so that the last, partly empty one costs little.
  const Partition partition = inputs.partition(tuned, {Lanes<Real>::kCount, 1U << 22U, 768});
  launch_linear(context, tuned.position_count(), expand_positions<Real>, tuned);
  launch_linear(context, partition.pieces(), sum_pieces<Real>, tuned, partition);
  if (partition.slices >= kWarp) {
    launch_linear(context, kWarp * problem.index_count, add_shares<kWarp>, problem, partition,
                  factors);
  } else {
    launch_linear(context, problem.index_count, add_shares<1>, problem, partition, factors);
  }
}

}  // namespace

std::vector<bb_variant> direct_sum_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_scatter>("scatter", BB_FP64),
          make_variant<run_tuned<double>>("tuned", BB_FP64),
          make_variant<run_tuned<float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::cuda
