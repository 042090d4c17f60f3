// Policies, and launches that do not wait.
#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>

#include "ports/common/arithmetic/lanes.hpp"
#include "ports/kokkos/context.hpp"
#include "ports/kokkos/labels.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "ports/kokkos/cuda_resources.hpp"
#endif

#ifdef BB_KOKKOS_GPU
#define BB_FLATTEN
#else
#include "ports/common/cpu/simd_lanes.hpp"
#include "ports/common/cpu/task_errors.hpp"
// A loop over lanes vectorises only if all that it calls is inlined.
#if __has_cpp_attribute(gnu::noclone)
#define BB_FLATTEN [[gnu::flatten, gnu::noclone]]  // GCC does not flatten its clones
#else
#define BB_FLATTEN [[gnu::flatten]]
#endif
#endif

namespace braggbench::ports::kokkos {

#ifdef BB_KOKKOS_GPU
template <int kCount>
using Lanes = UnrolledLanes<kCount>;
#else
template <int kCount>
using Lanes = SimdLanes<kCount>;
#endif

inline constexpr int kBlockThreads = 128;
inline constexpr int kTeamSize = kOnGpu ? kBlockThreads : 1;
// The vector lanes of a thread that shares its work with them.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr int kVectorLength = Kokkos::Impl::HIPTraits::WarpSize;
// AMD's compiler takes kLeastBlocks for the wavefronts on a SIMD unit. With more, kernels spill.
inline constexpr unsigned kMostResidents = 2;
#else
inline constexpr int kVectorLength = kOnGpu ? 32 : 1;
inline constexpr unsigned kMostResidents = UINT_MAX;
#endif

// kLeastBlocks of them must fit a multiprocessor, which caps the registers; 0 leaves those free.
// Without the hint, a functor of over 512 bytes goes through constant memory, and its launch waits
// for the last such kernel.
template <template <class...> class Kind, unsigned kLeastBlocks, class... More>
using Policy =
    Kind<Space, Kokkos::LaunchBounds<kBlockThreads, std::min(kLeastBlocks, kMostResidents)>,
         Kokkos::Schedule<Kokkos::Dynamic>,
         Kokkos::Experimental::WorkItemProperty::HintLightWeight_t, More...>;

template <unsigned kLeastBlocks = 0>
using Teams = Policy<Kokkos::TeamPolicy, kLeastBlocks>;
using Member = Teams<>::member_type;

template <class T>
using Scratch = Borrowed<T, Space::scratch_memory_space>;

// Named is the type that gives the kernel its label.
template <class Named, class AnyPolicy, class Functor>
void launch([[maybe_unused]] Context& context, const AnyPolicy& policy, const Functor& functor) {
  Kokkos::parallel_for(label_of<Named>(), policy, functor);
#ifdef KOKKOS_ENABLE_CUDA
  note_launch<Named, Functor>(context, policy);
#endif
}

// For a functor(fast, slow, panel).
inline auto all_pixels(const Context& context, std::uint32_t fast, std::uint32_t slow,
                       std::uint32_t panels) {
  using Order = Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>;
  return Policy<Kokkos::MDRangePolicy, 0, Order>(context.space(), {0, 0, 0}, {fast, slow, panels},
                                                 {32, kBlockThreads / 32, 1});
}

// The numbers under `count`. A CPU's threads take `chunk` at a time.
template <unsigned kLeastBlocks = 0>
auto range_of(const Context& context, std::uint64_t count, int chunk) {
  using Range = Policy<Kokkos::RangePolicy, kLeastBlocks, Kokkos::IndexType<std::uint64_t>>;
  return Range(context.space(), 0, count, Kokkos::ChunkSize(chunk));
}

// Calls functor(number) for each number of that range.
template <unsigned kLeastBlocks = 0, class Functor>
void launch_range(Context& context, std::uint64_t count, int chunk, const Functor& functor) {
  if (count == 0) return;
  launch<Functor>(context, range_of<kLeastBlocks>(context, count, chunk), functor);
}

#ifndef BB_KOKKOS_GPU
// The same for a task that may throw, as when it allocates or reads. This waits for the end.
template <class Task>
void run_tasks(Context& context, std::uint32_t count, int chunk, const Task& task) {
  TaskErrors errors;
  launch<Task>(context, range_of(context, count, chunk),
               [&](std::uint32_t number) { errors.attempt(task, number); });
  context.synchronize();
  errors.throw_first();
}
#endif

template <class AnyTeams, class Functor>
void launch_teams(Context& context, const AnyTeams& teams, const Functor& functor) {
  launch<Functor>(context, teams, functor);
}

// Enough teams for so many threads. The last team may reach past them.
template <unsigned kLeastBlocks = 0>
Teams<kLeastBlocks> teams_for(const Context& context, std::uint64_t threads,
                              int vector_length = 1) {
  const int team_size = kTeamSize / vector_length;
  const auto league_size = static_cast<int>((threads + team_size - 1) / team_size);
  Teams<kLeastBlocks> teams(context.space(), league_size, team_size, vector_length);
  teams.set_chunk_size(1);
  return teams;
}

// Makes room for what each thread takes from thread_scratch(0).
template <class AnyTeams>
void reserve_for_each_thread(AnyTeams& teams, std::size_t bytes) {
#ifdef KOKKOS_ENABLE_SYCL
  // This back end counts PerThread once for each vector lane, and so refuses teams that fit.
  // Both kinds of scratch come from one pool.
  teams.set_scratch_size(0, Kokkos::PerTeam(bytes * teams.team_size()));
#else
  teams.set_scratch_size(0, Kokkos::PerThread(bytes));
#endif
}

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t thread_number(const Member& team) {
  return static_cast<std::uint64_t>(team.league_rank()) * team.team_size() + team.team_rank();
}

}  // namespace braggbench::ports::kokkos
