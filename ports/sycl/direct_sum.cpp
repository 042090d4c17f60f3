#include "ports/common/functors/direct_sum.hpp"

#include "ports/common/interface/function_table.hpp"
#include "ports/sycl/launch.hpp"

namespace braggbench::ports::sycl {
namespace {

void run_baseline(Context& context, DirectSumInputs& inputs, Complex64* factors) {
  const DirectSumScene scene = inputs.plan_baseline();
  context.queue().parallel_for(scene.problem.index_count, [=](std::size_t number) {
    const Vec3 index = index_at(scene.problem, number);
    const double s_squared = s_squared_of(scene.problem, index);
    Complex64 sum{};
    for (std::uint32_t atom = 0; atom < scene.problem.atom_count; ++atom)
      sum = sum + atom_term(scene, scene.problem.atoms[atom], index, s_squared);
    factors[number] = lattice_sum(scene.problem, index) * sum;
  });
}

}  // namespace

std::vector<bb_variant> direct_sum_variants() {
  return {make_variant<run_baseline>("baseline", BB_FP64),
          make_variant<run_tuned_sum<TunedDevice, double>>("tuned", BB_FP64),
          make_variant<run_tuned_sum<TunedDevice, float>>("mixed", BB_MIXED)};
}

}  // namespace braggbench::ports::sycl
