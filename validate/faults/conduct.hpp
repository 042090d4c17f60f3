// Faults that any kernel can have, since they lie in how a port keeps to the interface.
//
// A Conduct is one job. As it stands it passes each call on to the kernel's right variant, and a
// fault overrides some of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "model/port.h"
#include "validate/faults/catalogue.hpp"

namespace braggbench::ports::faults {

class Conduct {
 public:
  Conduct() = default;
  Conduct(const Conduct&) = delete;
  Conduct& operator=(const Conduct&) = delete;
  virtual ~Conduct() {
    if (job_ != nullptr) right_->release(job_);
  }

  // Withdraws the optional functions that the fault does not go with.
  static void restrict(bb_variant& /*variant*/) {}

  void adopt(const bb_variant& right) { right_ = &right; }

  // Of one problem, or of a batch.
  virtual bb_status upload(bb_context* context, std::vector<const void*> problems,
                           bb_text* reason) {
    problem_ = problems.front();
    return right_->upload_batch(context, problems.data(),
                                static_cast<std::uint32_t>(problems.size()), &job_, reason);
  }
  virtual bb_status run(bb_text* reason) { return right_->run(job_, reason); }
  virtual bb_status output_size(std::uint32_t output, std::uint64_t* size_bytes, bb_text* reason) {
    return right_->output_size(job_, output, size_bytes, reason);
  }
  virtual bb_status download(std::uint32_t output, std::span<std::byte> host, bb_text* reason) {
    return right_->download(job_, output, host.data(), host.size(), reason);
  }
  virtual bb_status bind_output(std::uint32_t output, bb_buffer* buffer, std::uint64_t offset_bytes,
                                bb_text* reason) {
    return right_->bind_output(job_, output, buffer, offset_bytes, reason);
  }
  virtual bb_status update(std::uint32_t item, const void* problem, std::uint64_t unchanged_parts,
                           bb_text* reason) {
    problem_ = problem;
    return right_->update(job_, item, problem, unchanged_parts, reason);
  }

 protected:
  [[nodiscard]] const char* kernel() const { return right_->kernel; }
  [[nodiscard]] const void* problem() const { return problem_; }

 private:
  const bb_variant* right_ = nullptr;
  bb_job* job_ = nullptr;
  const void* problem_ = nullptr;
};

// For a port with the four required functions alone.
class PlainConduct : public Conduct {
 public:
  static void restrict(bb_variant& variant) {
    variant.bind_output = nullptr;
    variant.update = nullptr;
    variant.upload_batch = nullptr;
  }
};

// The quick cases on which one kernel shows these faults.
struct KernelCases {
  const char* kernel;
  const char* small;
  const char* past_65536;  // elements of output, like the next
  const char* past_a_million;
  const char* streamed = nullptr;
};

inline constexpr std::array<KernelCases, 8> kKernelCases{
    {{"simulation", "square", "past-65536-pixels", "megapixel"},
     {"background", "water-and-air", "background-past-65536", "background-megapixel"},
     {"noise", "noise-switch", "noise-range", "noise-megapixel"},
     {"direct_sum", "sum-cubic", "sum-past-65536", "sum-million"},
     {"spot_finding", "spots-gain", "spots-past-65536", "spots-million", "spots-streamed-stills"},
     {"integration", "integrate-gain", "integrate-past-65536", "integrate-million",
      "integrate-streamed-stills"},
     {"reciprocal_map", "map-still", "map-past-65536", "map-million", "map-streamed-stills"},
     {"fft", "fft-odd", "fft-past-65536", "fft-million"}}};

using UploadBatch = decltype(bb_variant::upload_batch);
using Upload = decltype(bb_variant::upload);

// The variant `none` of the kernel at that place in kKernelCases, once the catalogue holds it.
const bb_variant& right_variant(std::size_t kernel);
// Its functions call a Conduct's.
bb_variant conducted_variant(const bb_variant& right, const Fault& fault, Upload upload,
                             UploadBatch upload_batch);

template <class Faulty, std::size_t kKernel>
void add_conduct_of_kernel(Catalogue& catalogue, Fault fault, const char* KernelCases::*shown_on) {
  static constexpr UploadBatch kUploadBatch = [](bb_context* context, const void* const* problems,
                                                 std::uint32_t count, bb_job** job,
                                                 bb_text* reason) {
    std::unique_ptr<Conduct> conduct = std::make_unique<Faulty>();
    conduct->adopt(right_variant(kKernel));
    const bb_status status =
        conduct->upload(context, std::vector(problems, problems + count), reason);
    if (status == BB_OK) *job = reinterpret_cast<bb_job*>(conduct.release());
    return status;
  };
  const auto upload = [](bb_context* context, const void* problem, bb_job** job, bb_text* reason) {
    return kUploadBatch(context, &problem, 1, job, reason);
  };
  fault.kernel = kKernelCases[kKernel].kernel;
  fault.likely_case = kKernelCases[kKernel].*shown_on;
  Faulty::restrict(catalogue.variants.emplace_back(
      conducted_variant(catalogue.right_variant(fault.kernel), fault, upload, kUploadBatch)));
  catalogue.faults.push_back(fault);
}

// For the kernels at those places in kKernelCases.
template <class Faulty, std::size_t... kKernels>
void add_conduct(Catalogue& catalogue, const Fault& fault, const char* KernelCases::*shown_on,
                 std::index_sequence<kKernels...> /*kernels*/) {
  (add_conduct_of_kernel<Faulty, kKernels>(catalogue, fault, shown_on), ...);
}

inline constexpr auto kEveryKernel = std::make_index_sequence<kKernelCases.size()>();

// Each from the file of that name, once the catalogue has every kernel.
void add_stale_state(Catalogue& catalogue);
void add_lost_elements(Catalogue& catalogue);
void add_hidden_work(Catalogue& catalogue);

}  // namespace braggbench::ports::faults
