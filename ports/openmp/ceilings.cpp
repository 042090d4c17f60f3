// What the context's threads can do at most. A CPU has no unit for special functions and no link.
#include <algorithm>
#include <cstdint>
#include <memory>

#include <omp.h>
#include <unistd.h>

#include "ports/openmp/context.hpp"

namespace braggbench::ports::openmp {
namespace {

// Each thread does `amount` of work in body(thread). The best of several tries.
template <class Body>
double best_rate(const Context& context, double amount, const Body& body) {
  double best = 0;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const double start = omp_get_wtime();
#pragma omp parallel for schedule(static, 1) num_threads(context.threads())
    for (int thread = 0; thread < context.threads(); ++thread)
      context.vectorised([&] { body(thread); });
    best = std::max(best, amount * context.threads() / (omp_get_wtime() - start));
  }
  return best;
}

// Twelve independent vectors hide the latency, and fit in the registers.
template <class Real, std::size_t kVectorBytes>
double multiply_adds_per_second(const Context& context) {
  using Vector [[gnu::vector_size(kVectorBytes)]] = Real;
  constexpr int kChains = 12;
  constexpr int kSteps = 1 << 20;
  constexpr std::size_t kLanes = kVectorBytes / sizeof(Real);
  return best_rate(context, 1.0 * kSteps * kChains * kLanes, [](int) {
    volatile Real opaque = 0.5;
    const Real half = opaque;
    Vector chains[kChains];
    for (Vector& chain : chains) chain = Vector{} + opaque;
    for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
      for (Vector& chain : chains) chain = chain * half + half;
    }
    for (const Vector& chain : chains) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) opaque = chain[lane];
    }
  });
}

template <class Real>
double multiply_adds_per_second(const Context& context, InstructionSet widest) {
  if (widest == InstructionSet::avx512) return multiply_adds_per_second<Real, 64>(context);
  if (widest == InstructionSet::avx2) return multiply_adds_per_second<Real, 32>(context);
  return multiply_adds_per_second<Real, 16>(context);
}

// Reading an array that is several times the largest cache.
double bytes_per_second(const Context& context) {
  constexpr long kMiB = 1L << 20;
  const long bytes = std::clamp(4 * sysconf(_SC_LEVEL3_CACHE_SIZE), 128 * kMiB, 1024 * kMiB);
  const std::size_t share = bytes / context.threads() / sizeof(std::uint64_t);
  const std::unique_ptr<std::uint64_t[]> words(new std::uint64_t[share * context.threads()]);
  // Each thread touches its share first, which puts it in that thread's memory.
#pragma omp parallel for schedule(static, 1) num_threads(context.threads())
  for (int thread = 0; thread < context.threads(); ++thread)
    std::fill_n(&words[thread * share], share, 1);
  return best_rate(context, static_cast<double>(share * sizeof(std::uint64_t)), [&](int thread) {
    const std::uint64_t* own = &words[thread * share];
    std::uint64_t sum = 0;
    for (std::size_t n = 0; n < share; ++n) sum += own[n];
    [[maybe_unused]] const volatile std::uint64_t opaque = sum;
  });
}

}  // namespace

std::optional<bb_operations> Context::measure_ceilings() {
  bb_operations per_second{};
  per_second.fp32 = multiply_adds_per_second<float>(*this, instruction_set_);
  per_second.fp64 = multiply_adds_per_second<double>(*this, instruction_set_);
  per_second.memory_bytes = bytes_per_second(*this);
  return per_second;
}

}  // namespace braggbench::ports::openmp
