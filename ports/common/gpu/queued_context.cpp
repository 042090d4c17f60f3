#include "ports/common/gpu/queued_context.hpp"

#include <algorithm>
#include <fstream>
#include <thread>
#include <utility>

namespace braggbench::ports::gpu {
namespace {

class DeviceBuffer final : public bb_buffer {
 public:
  DeviceBuffer(Queue& stream, std::shared_ptr<void> memory, std::size_t size_bytes)
      : stream_(stream), memory_(std::move(memory)), size_bytes_(size_bytes) {}
  ~DeviceBuffer() override {
    if (is_lent_) stream_.wait_for_device();
  }

  [[nodiscard]] std::byte* data() override { return static_cast<std::byte*>(memory_.get()); }
  [[nodiscard]] std::size_t size_bytes() const override { return size_bytes_; }

  void write(std::size_t offset_bytes, const void* host, std::size_t size_bytes) override {
    stream_.start_upload(data() + offset_bytes, host, size_bytes);
    stream_.wait("copying to the device");
  }

  void read(std::size_t offset_bytes, void* host, std::size_t size_bytes) override {
    stream_.start_download(host, data() + offset_bytes, size_bytes);
    stream_.wait("copying to the host");
  }

  std::uint32_t lend() override {
    is_lent_ = true;
    return stream_.memory_kind();
  }

 private:
  Queue& stream_;
  bool is_lent_ = false;
  std::shared_ptr<void> memory_;
  std::size_t size_bytes_;
};

class PinnedReader final : public bb_reader {
 public:
  PinnedReader(QueuedContext& context, std::size_t size_bytes)
      : pinned_(context.allocate_pinned(size_bytes)),
        size_bytes_(size_bytes),
        stream_(context.make_stream()) {}

  const void* read(bb_buffer& buffer) override {
    stream_->start_download(pinned_.get(), buffer.data(),
                            std::min(size_bytes_, buffer.size_bytes()));
    stream_->wait("copying to the host");
    return pinned_.get();
  }

 private:
  std::shared_ptr<void> pinned_;
  std::size_t size_bytes_;
  std::unique_ptr<Queue> stream_;
};

}  // namespace

// Each reader pins a frame, and a dozen of them fill the bus.
std::uint32_t reader_count(const bb_options& options) {
  if (options.threads > 0) return options.threads;
  return std::clamp(std::thread::hardware_concurrency(), 1U, 12U);
}

QueuedContext::QueuedContext(const bb_options& options, bb_device& device)
    : readers_(reader_count(options)) {
  device.threads = static_cast<std::int32_t>(readers_);
}

void QueuedContext::synchronize() { stream().wait("running a kernel"); }

std::unique_ptr<bb_buffer> QueuedContext::allocate(std::size_t size_bytes) {
  return std::make_unique<DeviceBuffer>(stream(), allocate_on_device(size_bytes), size_bytes);
}

std::unique_ptr<bb_buffer> QueuedContext::mirror(const void* host, std::size_t size_bytes) {
  std::unique_ptr<bb_buffer> copy = allocate(size_bytes);
  stream().start_upload(copy->data(), host, size_bytes);
  return copy;
}

std::unique_ptr<bb_reader> QueuedContext::make_reader(std::size_t size_bytes) {
  return std::make_unique<PinnedReader>(*this, size_bytes);
}

QueuedContext::Mailbox& QueuedContext::mailbox() {
  if (!pinned_mailbox_) pinned_mailbox_ = allocate_pinned(sizeof(Mailbox));
  return *static_cast<Mailbox*>(pinned_mailbox_.get());
}

std::string driver_release(const std::string& module) {
  std::string release = "unknown";
  std::ifstream("/sys/module/" + module + "/version") >> release;
  return release;
}

}  // namespace braggbench::ports::gpu
