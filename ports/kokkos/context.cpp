#include "ports/kokkos/context.hpp"

#include "ports/common/gpu/queued_context.hpp"

namespace braggbench::ports::kokkos {
namespace {

#if !defined(BB_KOKKOS_GPU)
constexpr std::uint32_t kMemoryKind = BB_HOST_MEMORY;
#elif defined(KOKKOS_ENABLE_CUDA)
constexpr std::uint32_t kMemoryKind = BB_CUDA_MEMORY;
#elif defined(KOKKOS_ENABLE_SYCL)
constexpr std::uint32_t kMemoryKind = BB_ONEAPI_MEMORY;
#else
constexpr std::uint32_t kMemoryKind = BB_ROCM_MEMORY;
#endif

// Each copy names the instance. Without one it would fence the whole device, before and after.
class PooledBuffer final : public bb_buffer {
 public:
  PooledBuffer(const Space& space, MemoryPool& pool, std::size_t size_bytes)
      : space_(space), pool_(pool), block_(pool.take(size_bytes)), size_bytes_(size_bytes) {}
  PooledBuffer(const PooledBuffer&) = delete;
  PooledBuffer& operator=(const PooledBuffer&) = delete;
  ~PooledBuffer() override {
    if (is_lent_) Kokkos::fence();
    pool_.give_back(block_);
  }

  [[nodiscard]] std::byte* data() override { return reinterpret_cast<std::byte*>(block_.data()); }
  [[nodiscard]] std::size_t size_bytes() const override { return size_bytes_; }

  // Pageable memory has been staged by the time this returns.
  void start_write(std::size_t offset_bytes, const void* host, std::size_t size_bytes) {
    Kokkos::deep_copy(space_, part(offset_bytes, size_bytes),
                      OnHost<const char>(static_cast<const char*>(host), size_bytes));
#ifdef KOKKOS_ENABLE_SYCL
    space_.fence();  // SYCL does not promise that
#endif
  }

  void write(std::size_t offset_bytes, const void* host, std::size_t size_bytes) override {
    start_write(offset_bytes, host, size_bytes);
    space_.fence();
  }

  void read(std::size_t offset_bytes, void* host, std::size_t size_bytes) override {
    Kokkos::deep_copy(space_, OnHost<char>(static_cast<char*>(host), size_bytes),
                      part(offset_bytes, size_bytes));
    space_.fence();
  }

  std::uint32_t lend() override {
    is_lent_ = true;
    return kMemoryKind;
  }

 private:
  template <class T>
  using OnHost = Borrowed<T, Kokkos::HostSpace>;

  [[nodiscard]] Borrowed<char> part(std::size_t offset_bytes, std::size_t size_bytes) const {
    return Borrowed<char>(block_.data() + offset_bytes, size_bytes);
  }

  const Space& space_;
  MemoryPool& pool_;
  MemoryPool::Block block_;
  bool is_lent_ = false;
  std::size_t size_bytes_;
};

#ifdef BB_KOKKOS_GPU
class PinnedReader final : public bb_reader {
 public:
  PinnedReader(const Space& space, std::size_t size_bytes)
      : pinned_(uninitialised<char, Kokkos::SharedHostPinnedSpace>("image", size_bytes)),
        queue_(Kokkos::Experimental::partition_space(space, 1)[0]) {}

  const void* read(bb_buffer& buffer) override {
    if (buffer.size_bytes() != pinned_.size())
      throw std::invalid_argument("the reader is for buffers of another size");
    Kokkos::deep_copy(queue_, pinned_,
                      Borrowed<char>(reinterpret_cast<char*>(buffer.data()), pinned_.size()));
    queue_.fence();
    return pinned_.data();
  }

 private:
  Kokkos::View<char*, Kokkos::SharedHostPinnedSpace> pinned_;
  Space queue_;
};
#endif

#ifdef KOKKOS_ENABLE_CUDA
struct DoNothing {
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Space>::member_type& /*team*/) const {}
};

// Until an instance has scratch memory of level 1, each launch of teams calls cudaMalloc for none.
void give_scratch_to(const Space& space) {
  Kokkos::TeamPolicy<Space> one_team(space, 1, 1);
  one_team.set_scratch_size(1, Kokkos::PerTeam(sizeof(double)));
  Kokkos::parallel_for("give_scratch_to", one_team, DoNothing{});
}
#endif

}  // namespace

#ifdef KOKKOS_ENABLE_CUDA
std::shared_ptr<CUstream_st> non_blocking_stream() {
  cudaStream_t stream = nullptr;
  const cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (error != cudaSuccess)
    throw std::runtime_error(std::string("creating a stream: ") + cudaGetErrorString(error));
  return {stream, cudaStreamDestroy};
}
#endif

Context::Context(const bb_options& options, bb_device& device)
    : runtime_(Runtime::join(options, device)),
      readers_(kOnGpu ? gpu::reader_count(options) : space_.concurrency()) {
  device.threads = static_cast<std::int32_t>(readers_);
#ifdef KOKKOS_ENABLE_CUDA
  give_scratch_to(space_);
#endif
}

void Context::synchronize() { space_.fence(); }

std::unique_ptr<bb_buffer> Context::allocate(std::size_t size_bytes) {
  return std::make_unique<PooledBuffer>(space_, pool_, size_bytes);
}

std::unique_ptr<bb_buffer> Context::mirror(const void* host, std::size_t size_bytes) {
  if (Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible) return nullptr;
  auto copy = std::make_unique<PooledBuffer>(space_, pool_, size_bytes);
  copy->start_write(0, host, size_bytes);
  return copy;
}

#ifdef BB_KOKKOS_GPU
std::unique_ptr<bb_reader> Context::make_reader(std::size_t size_bytes) {
  return std::make_unique<PinnedReader>(space_, size_bytes);
}
#endif

std::vector<bb_function> Context::launched_functions() {
  std::vector<bb_function> functions;
  functions.reserve(launches_.size());
  for (const Launch& launch : launches_) functions.push_back(launch.describe(space_, launch));
  return functions;
}

}  // namespace braggbench::ports::kokkos
