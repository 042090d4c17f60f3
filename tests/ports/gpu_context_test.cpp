// The host's side of the GPU ports, without a GPU.
#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "ports/common/gpu/context.hpp"
#include "ports/common/gpu/function_name.hpp"
#include "ports/common/gpu/memory_pool.hpp"

namespace braggbench::test {
namespace {

namespace gpu = ports::gpu;

struct SomeCard;
template <int kWidth>
struct Window {};

template <class Card>
void plain_kernel(int /*number*/) {}
template <class Card, bool kPlain, class Step>
void stepping_kernel(Step /*step*/, const double* /*image*/) {}

class IdleStream final : public gpu::Stream {
 public:
  void wait_for_device() noexcept override { ++device_waits; }
  [[nodiscard]] std::uint32_t memory_kind() const override { return BB_CUDA_MEMORY; }
  void start_upload(void*, const void*, std::size_t) override {}
  void start_download(void*, const void*, std::size_t) override {}
  void start_clearing(void*, std::size_t) override {}
  void wait(const char*) override {}

  int device_waits = 0;

 private:
  void start_kernel(const gpu::Grid&, const void*, void**) override {}
};

// Three blocks of any kernel fit on a multiprocessor.
class IdleContext final : public gpu::Context {
 public:
  explicit IdleContext(bb_device& device) : gpu::Context({}, device) {}

  gpu::Stream& stream() override { return stream_; }
  std::unique_ptr<gpu::Queue> make_stream() override { return nullptr; }
  std::shared_ptr<void> allocate_pinned(std::size_t) override { return nullptr; }
  [[nodiscard]] gpu::DeviceShape shape() const override { return {100, 2048, 32}; }

 private:
  std::shared_ptr<void> allocate_on_device(std::size_t) override { return nullptr; }
  Resources resources_of(const void*, int) override { return {40, 16, 512, 3}; }

  IdleStream stream_;
};

TEST(GpuContext, ListsEachLaunchedFunctionOnceUnderAShortName) {
  bb_device device{};
  IdleContext context(device);
  using Step = std::pair<Window<3>, Window<0>>;
  const double* image = nullptr;
  for (int repetition = 0; repetition < 2; ++repetition) {
    context.launch<stepping_kernel<SomeCard, true, Step>>({{9, 9, 2}, {8, 16}}, Step{}, image);
    context.launch<plain_kernel<SomeCard>>({{5, 1, 1}, {256, 1}}, 7);
  }
  const std::vector<bb_function> functions = context.launched_functions();
  ASSERT_EQ(functions.size(), 2);
  EXPECT_STREQ(functions[0].name.text, "stepping_kernel<true, pair<Window<3>, Window<0>>>");
  EXPECT_EQ(functions[0].registers, 40);
  EXPECT_EQ(functions[0].local_bytes, 16);
  EXPECT_EQ(functions[0].shared_bytes, 512);
  EXPECT_EQ(functions[0].block_threads, 128);
  EXPECT_EQ(functions[0].occupancy, 3 * 128 / 2048.0);
  EXPECT_STREQ(functions[1].name.text, "plain_kernel");
  EXPECT_EQ(functions[1].occupancy, 3 * 256 / 2048.0);
}

TEST(GpuContext, WaitsForTheWholeDeviceBeforeItTakesBackALentBuffer) {
  bb_device device{};
  IdleContext context(device);
  const int& waits = static_cast<IdleStream&>(context.stream()).device_waits;
  context.allocate(8);
  EXPECT_EQ(waits, 0);
  EXPECT_EQ(context.allocate(8)->lend(), BB_CUDA_MEMORY);
  EXPECT_EQ(waits, 1);
}

TEST(GpuContext, ShortensClangsStubsAndKeepsANameThatItCannotRead) {
  EXPECT_EQ(gpu::short_function_name("_ZN3gpu18__device_stub__sumINS_3AmdEfEEvPd"), "sum<float>");
  EXPECT_EQ(gpu::short_function_name("not mangled"), "not mangled");
}

class MemoryPool : public testing::Test {
 protected:
  std::size_t free_bytes = 1 << 20;
  int allocations = 0;
  gpu::MemoryPool pool{[this](std::size_t size_bytes) -> std::shared_ptr<void> {
    if (size_bytes > free_bytes) return nullptr;
    free_bytes -= size_bytes;
    ++allocations;
    return {new char, [this, size_bytes](const char* block) {
              free_bytes += size_bytes;
              delete block;
            }};
  }};
};

TEST_F(MemoryPool, HandsOutABlockAgainOnlyOnceItIsBack) {
  std::shared_ptr<void> first = pool.take(1000);
  const std::shared_ptr<void> second = pool.take(1000);
  const void* address = first.get();
  EXPECT_NE(second.get(), address);
  first.reset();
  EXPECT_EQ(pool.take(990).get(), address);
  EXPECT_EQ(allocations, 2);
}

TEST_F(MemoryPool, LendsASomewhatLargerBlockButNotAFarLargerOne) {
  const void* address = pool.take(100'000).get();
  EXPECT_EQ(pool.take(75'000).get(), address);
  EXPECT_NE(pool.take(50'000).get(), address);
}

TEST_F(MemoryPool, RoundsUpALittle) {
  for (const std::size_t size_bytes : {1, 257, 4097, 65537, 300000}) {
    const std::size_t before = free_bytes;
    const std::shared_ptr<void> block = pool.take(size_bytes);
    EXPECT_GE(before - free_bytes, size_bytes);
    EXPECT_LE(before - free_bytes, size_bytes + size_bytes / 8 + 256);
  }
}

TEST_F(MemoryPool, FreesIdleBlocksBeforeItGivesUp) {
  const std::shared_ptr<void> held = pool.take(200'000);
  pool.take(600'000);
  EXPECT_NE(pool.take(700'000), nullptr);
  for (const std::size_t size_bytes : {std::size_t{900'000}, SIZE_MAX}) {
    EXPECT_THAT([&] { pool.take(size_bytes); },
                testing::ThrowsMessage<std::runtime_error>(
                    testing::HasSubstr("allocating " + std::to_string(size_bytes) + " bytes")));
  }
}

}  // namespace
}  // namespace braggbench::test
