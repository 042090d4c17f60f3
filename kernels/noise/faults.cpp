// Poisson counts with a thread for each, and their faults.
#include <algorithm>
#include <cmath>

#include "ports/common/algorithms/noise/noise.hpp"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {
namespace {

std::uint32_t count_of(const NoiseScene& scene, std::uint64_t element) {
  return poisson_count<false>(scene, element);
}

struct NoisePlan {
  using Problem = bb_noise;
  using Element = std::uint32_t;
  static constexpr const char* kKernel = "noise";

  explicit NoisePlan(const bb_noise& given) : problem(given) {}
  [[nodiscard]] std::uint64_t output_count() const { return problem.count; }

  void run(Context& context, std::uint32_t* counts) const {
    NoiseInputs inputs(context);
    inputs.load(problem, 0);
    grid.launch(problem.count, [&](std::uint64_t thread) {
      counts[thread] = count(inputs.scene(), std::min(thread, problem.count - 1));
    });
  }

  bb_noise problem;
  Grid grid;
  decltype(&count_of) count = count_of;
};

std::uint32_t saturated(double count) {
  return static_cast<std::uint32_t>(std::clamp<double>(count, 0, UINT32_MAX));
}

template <int kSwitch>
double count_for_mean(const NoiseScene& scene, std::uint64_t element, double mean) {
  if (!(mean > 0)) return 0;
  if (mean > 0x1p40) return mean;  // far above any count
  return mean < kSwitch ? count_by_inversion<false>(mean, draw(scene, element, 0).first)
                        : count_by_rejection<false>(scene, element, mean);
}

std::uint32_t count_by_thread_in_block(const NoiseScene& scene, std::uint64_t element) {
  NoiseScene block = scene;
  block.means += element - element % kBlockThreads;
  return count_of(block, element % kBlockThreads);
}

// By Box and Muller's method.
std::uint32_t count_from_gaussian(const NoiseScene& scene, std::uint64_t element) {
  const double mean = scene.means[element];
  if (!(mean > 1e6)) return count_of(scene, element);
  const auto [u, v] = draw(scene, element, 0);
  return saturated(std::round(mean + std::sqrt(-2 * mean * std::log(u)) * std::cos(2 * kPi * v)));
}

constexpr Injection<NoisePlan> kNoiseFaults[] = {
    {{"stray-write", "noise-switch", "One thread too many stores a count"},
     [](NoisePlan& plan) {
       plan.grid.has_item = [](std::uint64_t thread, std::uint64_t count) {
         return thread <= count;
       };
     }},
    {{"stream-by-thread", "noise-switch", "A thread's number in its block chooses its draws"},
     [](NoisePlan& plan) { plan.count = count_by_thread_in_block; }},
    {{"seed-in-32-bits", "noise-range", "The seed loses its upper half"},
     [](NoisePlan& plan) { plan.problem.seed &= UINT32_MAX; }},
    {{"image-number-ignored", "noise-range", "Every image has the same draws"},
     [](NoisePlan& plan) { plan.problem.image = 0; }},
    {{"fp32-mean", "noise-range", "The mean is rounded to fp32", Precision::mixed},
     [](NoisePlan& plan) {
       plan.count = [](const NoiseScene& scene, std::uint64_t element) {
         return saturated(count_for_mean<10>(scene, element, in_fp32(scene.means[element])));
       };
     }},
    {{"method-switch-at-12", "noise-switch", "The method changes at a mean of 12, not 10"},
     [](NoisePlan& plan) {
       plan.count = [](const NoiseScene& scene, std::uint64_t element) {
         return saturated(count_for_mean<12>(scene, element, scene.means[element]));
       };
     }},
    {{"gaussian-for-large-means", "noise-range", "Above a mean of 1e6, counts are Gaussian"},
     [](NoisePlan& plan) { plan.count = count_from_gaussian; }},
    {{"count-wraps", "noise-range", "A count wraps round at 2^32 instead of stopping there"},
     [](NoisePlan& plan) {
       plan.count = [](const NoiseScene& scene, std::uint64_t element) {
         const double count = count_for_mean<10>(scene, element, scene.means[element]);
         return saturated(std::fmod(std::fmin(count, 0x1p63), 0x1p32));
       };
     }},
};

}  // namespace

void noise_faults(Catalogue& catalogue) {
  catalogue.add<NoisePlan, kNoiseFaults>({.small = "noise-switch",
                                          .past_65536 = "noise-range",
                                          .past_a_million = "noise-megapixel",
                                          .timed = "noise-range",
                                          .element_bytes = sizeof(std::uint32_t)});
}

}  // namespace braggbench::ports::faults
