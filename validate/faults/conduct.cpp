#include "validate/faults/conduct.hpp"

namespace braggbench::ports::faults {
namespace {

Conduct& conduct_of(bb_job* job) { return *reinterpret_cast<Conduct*>(job); }

}  // namespace

bb_variant conducted_variant(const bb_variant& right, const Fault& fault, Upload upload,
                             UploadBatch upload_batch) {
  bb_variant variant = right;
  variant.name = fault.name;
  variant.precision = static_cast<std::uint32_t>(fault.precision);
  variant.upload = upload;
  variant.upload_batch = upload_batch;
  variant.release = [](bb_job* job) { delete &conduct_of(job); };
  variant.run = [](bb_job* job, bb_text* reason) { return conduct_of(job).run(reason); };
  variant.output_size = [](bb_job* job, std::uint32_t output, std::uint64_t* size_bytes,
                           bb_text* reason) {
    return conduct_of(job).output_size(output, size_bytes, reason);
  };
  variant.download = [](bb_job* job, std::uint32_t output, void* host, std::uint64_t size_bytes,
                        bb_text* reason) {
    return conduct_of(job).download(output, {static_cast<std::byte*>(host), size_bytes}, reason);
  };
  variant.update = [](bb_job* job, std::uint32_t item, const void* problem,
                      std::uint64_t unchanged_parts, bb_text* reason) {
    return conduct_of(job).update(item, problem, unchanged_parts, reason);
  };
  if (right.bind_output == nullptr) return variant;
  variant.bind_output = [](bb_job* job, std::uint32_t output, bb_buffer* buffer,
                           std::uint64_t offset_bytes, bb_text* reason) {
    return conduct_of(job).bind_output(output, buffer, offset_bytes, reason);
  };
  return variant;
}

}  // namespace braggbench::ports::faults
