#include "ports/common/algorithms/gridded_sum/gridded_sum.hpp"
#include "ports/common/cpu/simd_lanes.hpp"
#include "ports/common/interface/function_table.hpp"
#include "ports/openmp/slab_transformer.hpp"
#include "ports/openmp/step_device.hpp"

namespace braggbench::ports::openmp {
namespace {

using Lanes = SimdLanes<32>;

void run_baseline(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  const DirectSumScene scene = inputs.plan_baseline();
  const bb_direct_sum& problem = scene.problem;
#pragma omp parallel for schedule(guided) num_threads(context.threads())
  for (std::uint64_t number = 0; number < problem.index_count; ++number) {
    const Vec3 index = index_at(problem, number);
    const double s_squared = s_squared_of(problem, index);
    Complex64 sum{};
    for (std::uint32_t atom = 0; atom < problem.atom_count; ++atom) {
      sum = sum + atom_term(scene, problem.atoms[atom], index, s_squared);
    }
    factors[number] = lattice_sum(problem, index) * sum;
  }
}

template <class Real>
void run_tuned(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  const TunedDirectSum<Real> tuned = inputs.plan_tuned<Real>();
  const bb_direct_sum& problem = tuned.problem;
  // The slices do not depend on the number of threads, so neither does the order of summation.
  const Partition partition = inputs.partition(tuned, {Lanes::kCount, 1024, 4096});
#pragma omp parallel num_threads(context.threads())
  {
#pragma omp for
    for (std::uint32_t position = 0; position < tuned.position_count(); ++position)
      expand_position(tuned, position);
#pragma omp for schedule(dynamic)
    for (std::uint64_t piece = 0; piece < partition.pieces(); ++piece) {
      context.vectorised([&] { sum_piece<Lanes>(tuned, partition, piece); });
    }
#pragma omp for
    for (std::uint64_t number = 0; number < problem.index_count; ++number) {
      factors[number] = lattice_sum(problem, index_at(problem, number)) *
                        sum_of_shares(problem, partition, number);
    }
  }
}

}  // namespace

std::vector<bb_variant> direct_sum_variants() {
  return with_gridded_variants<run_tuned<double>, Context, StepDevice<true>, SlabTransformer>(
      {make_variant<run_baseline>("baseline", BB_FP64),
       make_variant<run_tuned<double>>("tuned", BB_FP64),
       make_variant<run_tuned<float>>("mixed", BB_MIXED)});
}

}  // namespace braggbench::ports::openmp
