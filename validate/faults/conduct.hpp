// Faults that any kernel can have, since they lie in how a port keeps to the interface.
//
// A Conduct is one job. As it stands it passes each call on to the kernel's right variant, and a
// fault overrides some of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "fault_list.hpp"
#include "model/port.h"
#include "validate/faults/catalogue.hpp"
#include "validate/kernel.hpp"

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

  // Whether a kernel, whose right variant this is, can have the fault.
  static bool suits(const bb_variant& /*right*/) { return true; }

  void adopt(const Catalogue& catalogue, std::size_t kernel) {
    cases_ = &catalogue.kernels.at(kernel);
    right_ = &catalogue.right_variant(cases_->kernel);
  }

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
  [[nodiscard]] const KernelCases& cases() const { return *cases_; }
  [[nodiscard]] ProblemInputs inputs_of(const void* problem) const {
    return kernel_named(right_->kernel).inputs_of(problem);
  }
  [[nodiscard]] const void* problem() const { return problem_; }

 private:
  const KernelCases* cases_ = nullptr;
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

using UploadBatch = decltype(bb_variant::upload_batch);
using Upload = decltype(bb_variant::upload);

// The catalogue, once it is complete.
const Catalogue& whole_catalogue();

// A variant whose functions call those of the job's Conduct.
bb_variant conducted_variant(const bb_variant& right, const Fault& fault, Upload upload,
                             UploadBatch upload_batch);

template <class Faulty, std::size_t kKernel>
void add_conduct_of_kernel(Catalogue& catalogue, Fault fault, const char* KernelCases::*shown_on) {
  static constexpr UploadBatch kUploadBatch = [](bb_context* context, const void* const* problems,
                                                 std::uint32_t count, bb_job** job,
                                                 bb_text* reason) {
    std::unique_ptr<Conduct> conduct = std::make_unique<Faulty>();
    conduct->adopt(whole_catalogue(), kKernel);
    const bb_status status =
        conduct->upload(context, std::vector(problems, problems + count), reason);
    if (status == BB_OK) *job = reinterpret_cast<bb_job*>(conduct.release());
    return status;
  };
  const auto upload = [](bb_context* context, const void* problem, bb_job** job, bb_text* reason) {
    return kUploadBatch(context, &problem, 1, job, reason);
  };
  fault.kernel = catalogue.kernels.at(kKernel).kernel;
  fault.likely_case = catalogue.kernels[kKernel].*shown_on;
  const bb_variant right = catalogue.right_variant(fault.kernel);
  if (fault.likely_case == nullptr || !Faulty::suits(right)) return;
  Faulty::restrict(
      catalogue.variants.emplace_back(conducted_variant(right, fault, upload, kUploadBatch)));
  catalogue.faults.push_back(fault);
}

// For each kernel that suits the fault and has a case to show it on.
template <class Faulty>
void add_conduct(Catalogue& catalogue, const Fault& fault, const char* KernelCases::*shown_on) {
  [&]<std::size_t... kKernels>(std::index_sequence<kKernels...>) {
    (add_conduct_of_kernel<Faulty, kKernels>(catalogue, fault, shown_on), ...);
  }
  (std::make_index_sequence<kEachKernel.size()>());
}

// Each from the file of that name, once the catalogue has every kernel.
void add_stale_state(Catalogue& catalogue);
void add_lost_elements(Catalogue& catalogue);
void add_hidden_work(Catalogue& catalogue);

}  // namespace braggbench::ports::faults
