// The direct sum on a GPU.
#pragma once

#include <cstdint>
#include <vector>

#include "ports/common/algorithms/gridded_sum/atomic_transformer.hpp"
#include "ports/common/algorithms/gridded_sum/gridded_sum.hpp"
#include "ports/common/gpu/step_device.cuh"

namespace braggbench::ports::gpu {

template <class Real>
inline constexpr bool kIsMixed = sizeof(Real) == sizeof(float);

template <class Card, class Real>
using IndexLanes = UnrolledLanes<Card::indices_per_thread(kIsMixed<Real>)>;

// The classic design: one thread an index, with the atoms staged through shared memory.
template <class Card>
__global__ void sum_baseline(BB_IN_PLACE DirectSumScene scene, Complex64* factors) {
  __shared__ bb_atom staged[Card::kBlockThreads];
  const bb_direct_sum& problem = scene.problem;
  // Threads past the last index still help with the staging.
  const Vec3 index =
      index_at(problem, smaller<std::uint64_t>(thread_number<Card>(), problem.index_count - 1));
  const double s_squared = s_squared_of(problem, index);
  Complex64 sum{};
  for (std::uint32_t first = 0; first < problem.atom_count; first += Card::kBlockThreads) {
    const std::uint32_t count = smaller(Card::kBlockThreads, problem.atom_count - first);
    if (threadIdx.x < count) staged[threadIdx.x] = problem.atoms[first + threadIdx.x];
    __syncthreads();
    for (std::uint32_t atom = 0; atom < count; ++atom)
      sum = sum + atom_term(scene, staged[atom], index, s_squared);
    __syncthreads();
  }
  if (thread_number<Card>() < problem.index_count)
    factors[thread_number<Card>()] = lattice_sum(problem, index) * sum;
}

// The wrong pattern, kept to be measured: one thread an atom, all adding to the same F.
template <class Card>
__global__ void scatter_atoms(BB_IN_PLACE DirectSumScene scene, Complex64* factors) {
  const bb_direct_sum& problem = scene.problem;
  if (thread_number<Card>() >= problem.atom_count) return;
  const bb_atom atom = problem.atoms[thread_number<Card>()];
  for (std::uint64_t number = 0; number < problem.index_count; ++number) {
    const Vec3 index = index_at(problem, number);
    const Complex64 term = atom_term(scene, atom, index, s_squared_of(problem, index));
    atomicAdd(&factors[number].re, term.re);
    atomicAdd(&factors[number].im, term.im);
  }
}

template <class Card>
__global__ void apply_lattice(BB_IN_PLACE bb_direct_sum problem, Complex64* factors) {
  const std::uint64_t number = thread_number<Card>();
  if (number < problem.index_count)
    factors[number] = lattice_sum(problem, index_at(problem, number)) * factors[number];
}

template <class Card, class Real>
__global__ void expand_positions(BB_IN_PLACE TunedDirectSum<Real> tuned) {
  if (thread_number<Card>() < tuned.position_count()) expand_position(tuned, thread_number<Card>());
}

// A wave's threads mostly share a slice, so each position is one broadcast from the cache.
template <class Card, class Real>
__global__ void __launch_bounds__(Card::kBlockThreads, Card::direct_sum_residents(kIsMixed<Real>))
    sum_pieces(BB_IN_PLACE TunedDirectSum<Real> tuned, const Partition partition) {
  if (thread_number<Card>() < partition.pieces())
    sum_piece<IndexLanes<Card, Real>>(tuned, partition, thread_number<Card>());
}

// One thread, or a wave, adds up the shares of an index in a fixed order.
template <class Card, bool kByWave>
__global__ void add_shares(BB_IN_PLACE bb_direct_sum problem, const Partition partition,
                           Complex64* factors) {
  using Wave = typename Card::Wave;
  constexpr unsigned kTeam = kByWave ? Wave::kSize : 1;
  const std::uint64_t number = thread_number<Card>() / kTeam;
  if (number >= problem.index_count) return;
  Complex64 sum = sum_of_shares(problem, partition, number, threadIdx.x % kTeam, kTeam);
  if constexpr (kByWave) sum = {sum_over_lanes<Wave>(sum.re), sum_over_lanes<Wave>(sum.im)};
  if (threadIdx.x % kTeam == 0)
    factors[number] = lattice_sum(problem, index_at(problem, number)) * sum;
}

template <class Card>
void run_sum_baseline(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  context.launch<sum_baseline<Card>>(linear_grid<Card>(inputs.output_count()),
                                     inputs.plan_baseline(), factors);
}

struct ScatterInputs : DirectSumInputs {
  using DirectSumInputs::DirectSumInputs;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): a task knows its inputs' type
  void load(const bb_direct_sum& problem, std::uint64_t unchanged_parts) {
    if (static_cast<double>(problem.index_count) * problem.atom_count > 1e9) {
      throw Refusal(BB_UNSUPPORTED, "scatter is for small cases, of at most 1e9 atoms x indices");
    }
    DirectSumInputs::load(problem, unchanged_parts);
  }
};

template <class Card>
void run_scatter(Context& context, ScatterInputs& inputs, Complex64* factors) {
  const DirectSumScene scene = inputs.plan_baseline();
  context.stream().start_clearing(factors, inputs.output_count() * sizeof *factors);
  context.launch<scatter_atoms<Card>>(linear_grid<Card>(scene.problem.atom_count), scene, factors);
  context.launch<apply_lattice<Card>>(linear_grid<Card>(inputs.output_count()), scene.problem,
                                      factors);
}

template <class Card, class Real>
void run_sum_tuned(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  const TunedDirectSum<Real> tuned = inputs.plan_tuned<Real>();
  const bb_direct_sum& problem = tuned.problem;
  // Many rounds of blocks, so that the last, partly empty one costs little.
  const Partition partition =
      inputs.partition(tuned, {IndexLanes<Card, Real>::kCount, 1U << 22U, 768});
  context.launch<expand_positions<Card, Real>>(linear_grid<Card>(tuned.position_count()), tuned);
  context.launch<sum_pieces<Card, Real>>(linear_grid<Card>(partition.pieces()), tuned, partition);
  if (partition.slices >= context.shape().wave_threads) {
    context.launch<add_shares<Card, true>>(wave_grid<Card>(context, problem.index_count), problem,
                                           partition, factors);
  } else {
    context.launch<add_shares<Card, false>>(linear_grid<Card>(problem.index_count), problem,
                                            partition, factors);
  }
}

// PortContext has native_stream(), which also selects its device.
template <class PortContext, FftLibrary kLibrary>
class GridFft {
 public:
  explicit GridFft(bb_context& context) : context_(static_cast<PortContext&>(context)) {
    require_library(kLibrary);
  }

  void transform(const std::array<std::uint32_t, 3>& size, double* from,
                 std::complex<double>* to) const {
    context_.fft_plans().plan_for(kLibrary, size, context_.native_stream()).start(from, to);
  }

 private:
  PortContext& context_;
};

template <class Card, class PortContext, FftLibrary kLibrary>
std::vector<bb_variant> direct_sum_variants() {
  using Device = StepDevice<Card, true>;
  using Transformer = AtomicTransformer<Device, GridFft<PortContext, kLibrary>, true>;
  return with_gridded_variants<run_sum_tuned<Card, double>, Context, Device, Transformer>(
      {make_variant<run_sum_baseline<Card>>("baseline", BB_FP64),
       make_variant<run_scatter<Card>>("scatter", BB_FP64),
       make_variant<run_sum_tuned<Card, double>>("tuned", BB_FP64),
       make_variant<run_sum_tuned<Card, float>>("mixed", BB_MIXED)});
}

}  // namespace braggbench::ports::gpu
