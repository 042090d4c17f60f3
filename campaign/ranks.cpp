#include "campaign/ranks.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <set>

#include <dlfcn.h>
#include <sched.h>
#include <sys/utsname.h>

#include "bench/campaign/mpi_library.h"
#include "support/files.hpp"
#include "support/input_error.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

const bb_mpi* unfinished_mpi = nullptr;

// 1 without a launcher, and nothing for one that does not say. An mpirun within a Slurm job sets
// Slurm's variable too, to the number of its own daemons.
std::optional<long> launched_rank_count() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(variable)) return std::strtol(value, nullptr, 10);
  }
  if (std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr) return {};
  return 1;
}

const bb_mpi* load_mpi() {
  const std::filesystem::path path = installation_root() / "lib/braggbench/mpi/braggbench-mpi.so";
  if (!std::filesystem::exists(path))
    reject("a launcher started several ranks, but this build has no MPI (docs/campaigns.md)");
  // Open MPI's own plug-ins need its symbols to be global.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  const void* table = library == nullptr ? nullptr : dlsym(library, BB_MPI_SYMBOL);
  if (table == nullptr) reject("cannot load MPI: {} (docs/campaigns.md)", dlerror());
  return static_cast<const bb_mpi*>(table);
}

void end_other_ranks(int exit_status, void* /*unused*/) {
  std::fflush(nullptr);
  if (unfinished_mpi != nullptr) unfinished_mpi->abort(exit_status);
}

}  // namespace

Ranks::Ranks() {
  if (const std::optional<long> launched = launched_rank_count(); launched != 1) {
    mpi_ = load_mpi();
    mpi_->start(&own_, &count_);
    unfinished_mpi = mpi_;
    on_exit(end_other_ranks, nullptr);
    if (launched && launched != count_) {
      reject(
          "the launcher started {} ranks, but MPI sees {}: it is not this MPI's mpirun, or srun "
          "needs another --mpi",
          *launched, count_);
    }
  }
  meet_neighbours();
}

void Ranks::finish() {
  if (mpi_ != nullptr) mpi_->finish();
  mpi_ = unfinished_mpi = nullptr;
}

int Ranks::place_on_node() const {
  return static_cast<int>(std::find(neighbours_.begin(), neighbours_.end(), own_) -
                          neighbours_.begin());
}

std::vector<std::string> Ranks::exchange(const std::string& own) const {
  if (mpi_ == nullptr) return {own};
  const auto gather = [&](const void* from, void* all, const std::vector<int>& sizes) {
    std::vector<int> offsets(count_);
    std::exclusive_scan(sizes.begin(), sizes.end(), offsets.begin(), 0);
    mpi_->all_gather(from, all, sizes.data(), offsets.data());
    return offsets;
  };
  const auto own_size = static_cast<int>(own.size());
  std::vector<int> sizes(count_);
  gather(&own_size, sizes.data(), std::vector<int>(count_, sizeof own_size));
  std::string joined(std::reduce(sizes.begin(), sizes.end()), '\0');
  const std::vector<int> offsets = gather(own.data(), joined.data(), sizes);

  std::vector<std::string> all(count_);
  for (int rank = 0; rank < count_; ++rank) all[rank] = joined.substr(offsets[rank], sizes[rank]);
  return all;
}

void Ranks::meet_neighbours() {
  utsname system{};
  uname(&system);
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  const std::vector<std::string> nodes = exchange(system.nodename);
  const std::vector<std::vector<cpu_set_t>> bindings = exchange(std::vector{allowed});

  int sharers = 0;
  for (int rank = 0; rank < count_; ++rank) {
    if (nodes[rank] != nodes[own_]) continue;
    neighbours_.push_back(rank);
    if (CPU_EQUAL(bindings[rank].data(), &allowed)) ++sharers;
  }
  node_count_ = static_cast<int>(std::set(nodes.begin(), nodes.end()).size());
  cores_ = std::max(static_cast<int>(worker_count()) / sharers, 1);
}

}  // namespace braggbench
