#include "runtime/port_session.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>
#include <unistd.h>

#include "runtime/status.hpp"

namespace braggbench {
namespace {

std::string text_of(const bb_text& text) {
  return {text.text, strnlen(text.text, sizeof text.text)};
}

// Only `open` may find a port unavailable and only `upload` may decline: a port cannot escape a
// verdict once it has accepted a problem.
template <class Function, class... Arguments>
void call(std::string_view step, Function function, Arguments... arguments) {
  bb_text reason{};
  const pid_t caller = getpid();
  const bb_status status = function(arguments..., &reason);
  if (getpid() != caller && end_forked_copy != nullptr) end_forked_copy();
  if (status == BB_OK) return;
  const std::string why = reason.text[0] == '\0' ? "no reason given" : text_of(reason);
  if (status == BB_UNAVAILABLE && step == "open") throw PortError(Status::unavailable, why);
  if (status == BB_UNSUPPORTED && step.starts_with("upload"))
    throw PortError(Status::unsupported, why);
  throw PortError(Status::crash, fmt::format("{} failed: {}", step, why));
}

}  // namespace

PortSession::PortSession(const bb_port& port, DeviceChoice choice) : port_(port) {
  if (port.open == nullptr) return;
  const bb_options options{sizeof options, choice.device, choice.threads};
  bb_device device{};
  device.struct_size = sizeof device;
  bb_context* context = nullptr;
  call("open", port.open, &options, &context, &device);
  context_.reset(context, [close = port.close](bb_context* opened) {
    if (close != nullptr) close(opened);
  });
  device_ = {text_of(device.name), text_of(device.details), device.threads};
}

void PortSession::synchronize() const {
  if (port_.synchronize != nullptr) call("synchronize", port_.synchronize, context());
}

std::vector<DeviceFunction> PortSession::launched_functions() const {
  constexpr std::uint32_t kMostFunctions = 256;
  std::vector<DeviceFunction> functions;
  for (std::uint32_t n = 0; port_.describe_function != nullptr && n < kMostFunctions; ++n) {
    bb_function function{};
    function.struct_size = sizeof function;
    bb_text reason{};
    if (port_.describe_function(context(), n, &function, &reason) != BB_OK) break;
    functions.push_back({text_of(function.name), function.registers, function.local_bytes,
                         function.shared_bytes, function.block_threads, function.occupancy});
  }
  return functions;
}

bb_operations PortSession::measure_ceilings() const {
  if (port_.measure_ceilings == nullptr)
    throw PortError(Status::unsupported, "the port measures no ceilings");
  bb_operations per_second{};
  per_second.struct_size = sizeof per_second;
  call("measure_ceilings", port_.measure_ceilings, context(), &per_second);
  return per_second;
}

PortBuffer::PortBuffer(const PortSession& session, std::size_t size_bytes)
    : port_(&session.port()) {
  bb_buffer* buffer = nullptr;
  call("create_buffer", port_->create_buffer, session.context(), size_bytes, &buffer);
  buffer_.reset(buffer, port_->destroy_buffer);
}

void PortBuffer::write(std::size_t offset_bytes, std::span<const std::byte> bytes) const {
  call("write_buffer", port_->write_buffer, get(), offset_bytes, bytes.data(), bytes.size());
}

void PortBuffer::read(std::size_t offset_bytes, std::span<std::byte> bytes) const {
  call("read_buffer", port_->read_buffer, get(), offset_bytes, bytes.data(), bytes.size());
}

std::pair<void*, std::uint32_t> PortBuffer::lend() const {
  std::pair<void*, std::uint32_t> place{};
  call("lend_buffer", port_->lend_buffer, get(), &place.first, &place.second);
  return place;
}

bool PortBuffer::holds(std::size_t offset_bytes, std::span<const std::byte> bytes) const {
  constexpr std::size_t kPieceBytes = std::size_t{1} << 22U;
  std::vector<std::byte> piece(std::min(bytes.size(), kPieceBytes));
  for (std::size_t done = 0; done < bytes.size(); done += piece.size()) {
    piece.resize(std::min(piece.size(), bytes.size() - done));
    read(offset_bytes + done, piece);
    if (std::memcmp(piece.data(), &bytes[done], piece.size()) != 0) return false;
  }
  return true;
}

PortReader::PortReader(const PortSession& session, std::size_t size_bytes)
    : port_(&session.port()) {
  bb_reader* reader = nullptr;
  call("create_reader", port_->create_reader, session.context(), size_bytes, &reader);
  reader_.reset(reader, port_->destroy_reader);
}

const void* PortReader::read(const PortBuffer& buffer) const {
  const void* host = nullptr;
  call("read_with", port_->read_with, reader_.get(), buffer.get(), &host);
  if (host == nullptr) throw PortError(Status::fail, "read_with gave no address");
  return host;
}

PortJob::PortJob(const PortSession& session, const bb_variant& variant, const void* problem)
    : variant_(&variant) {
  bb_job* job = nullptr;
  call("upload", variant.upload, session.context(), problem, &job);
  job_.reset(job, variant.release);
}

PortJob::PortJob(const PortSession& session, const bb_variant& variant,
                 std::span<const void* const> problems)
    : variant_(&variant) {
  bb_job* job = nullptr;
  call("upload_batch", variant.upload_batch, session.context(), problems.data(),
       static_cast<std::uint32_t>(problems.size()), &job);
  job_.reset(job, variant.release);
}

void PortJob::update(std::uint32_t item, const void* problem, std::uint64_t unchanged_parts) const {
  call("update", variant_->update, get(), item, problem, unchanged_parts);
}

void PortJob::bind_output(std::uint32_t output, const PortBuffer& buffer,
                          std::size_t offset_bytes) const {
  call("bind_output", variant_->bind_output, get(), output, buffer.get(), offset_bytes);
}

void PortJob::run() const { call("run", variant_->run, get()); }

std::uint64_t PortJob::output_bytes(std::uint32_t output, const OutputLayout& layout) const {
  if (variant_->output_size == nullptr)
    throw PortError(Status::fail, "it has no output_size, which this kernel needs");
  std::uint64_t size_bytes = 0;
  call("output_size", variant_->output_size, get(), output, &size_bytes);
  if (size_bytes > layout.size_bytes() || size_bytes % layout.element_bytes() != 0) {
    throw PortError(Status::fail,
                    fmt::format("output {} cannot have {} bytes", output, size_bytes));
  }
  return size_bytes;
}

void PortJob::download(std::uint32_t output, std::span<std::byte> bytes) const {
  if (variant_->output_size != nullptr) {
    std::uint64_t size_bytes = 0;
    call("output_size", variant_->output_size, get(), output, &size_bytes);
    if (size_bytes != bytes.size()) {
      throw PortError(Status::fail, fmt::format("output {} has {} bytes, not {}", output,
                                                size_bytes, bytes.size()));
    }
  }
  call("download", variant_->download, get(), output, bytes.data(), bytes.size());
}

}  // namespace braggbench
