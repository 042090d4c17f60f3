// Turns a kernel's list of faults into variants.
//
// A Plan is a kernel's own copy of a problem, and the parts of the method that solves it. As it is
// made, it is right. A fault changes the copy or replaces a part, before anything is computed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "ports/common/interface/function_table.hpp"
#include "validate/faults/emulated_gpu.hpp"
#include "validate/faults/faults.hpp"

namespace braggbench::ports::faults {

template <class Plan>
struct Injection {
  Fault fault;
  void (*inject)(Plan& plan);
};

// The Inputs of function_table.hpp. Each run has a new plan.
template <class Plan>
class Job {
 public:
  using Problem = typename Plan::Problem;
  static constexpr const char* kKernel = Plan::kKernel;

  explicit Job(bb_context& context) : context_(static_cast<Context&>(context)) {}

  void load(const Problem& problem, std::uint64_t /*unchanged_parts*/) {
    problem_ = &problem;
    plan_.emplace(problem);
  }
  [[nodiscard]] std::uint64_t output_count() const { return plan_->output_count(); }
  [[nodiscard]] std::vector<BufferRange> outputs() const { return plan_->outputs(); }

  template <class... Output>
  [[gnu::noinline]] void run(void (*inject)(Plan&), Output*... output) {
    plan_.emplace(*problem_);
    if (inject != nullptr) inject(*plan_);
    plan_->run(context_, output...);
  }

 private:
  Context& context_;
  const Problem* problem_ = nullptr;
  std::optional<Plan> plan_;
};

// The quick cases on which a kernel shows the faults that any kernel can have. A fault whose case
// is null is left out for it.
struct KernelCases {
  const char* small = nullptr;
  const char* past_65536 = nullptr;  // elements of output, like the next
  const char* past_a_million = nullptr;
  const char* timed = nullptr;  // large enough to show work that is done outside `run`
  const char* streamed = nullptr;
  std::size_t element_bytes = sizeof(double);  // in the first output
  const char* kernel = nullptr;                // the catalogue fills it in
};

// Each kernel adds to it in the function NAME_faults of kernels/NAME/faults.cpp.
class Catalogue {
 public:
  std::vector<Fault> faults;
  std::vector<bb_variant> variants;
  std::vector<KernelCases> kernels;

  // The right variant, and one for each of an array of Injection<Plan>.
  template <class Plan, const auto& kInjections>
  void add(KernelCases cases) {
    cases.kernel = Plan::kKernel;
    kernels.push_back(cases);
    constexpr std::size_t kCount = std::size(kInjections);
    variants.push_back(Variant<Plan, kInjections, kCount>::make(kNoFault, Precision::fp64));
    add_each<Plan, kInjections>(std::make_index_sequence<kCount>());
  }

  [[nodiscard]] const bb_variant& right_variant(std::string_view kernel) const {
    return *std::find_if(variants.begin(), variants.end(), [&](const bb_variant& variant) {
      return variant.kernel == kernel && variant.name == std::string_view(kNoFault);
    });
  }

 private:
  // The port interface tells variants apart by their functions alone.
  template <class Plan, const auto& kInjections, std::size_t kNumber>
  struct Variant {
    template <class... Output>
    static void run(Job<Plan>& job, Output*... output) {
      if constexpr (kNumber < std::size(kInjections)) {
        job.run(kInjections[kNumber].inject, output...);
      } else {
        job.run(nullptr, output...);
      }
    }
    static void run_alone(Job<Plan>& job) { run(job); }
    template <class Element>
    static void run_into(Context& /*context*/, Job<Plan>& job, Element* output) {
      run(job, output);
    }

    static bb_variant make(const char* name, Precision precision) {
      const auto number = static_cast<std::uint32_t>(precision);
      if constexpr (requires { typename Plan::Element; }) {
        return make_variant<&run_into<typename Plan::Element>>(name, number);
      } else {
        return make_variant<&run_alone>(name, number);
      }
    }
  };

  template <class Plan, const auto& kInjections, std::size_t... kNumbers>
  void add_each(std::index_sequence<kNumbers...> /*numbers*/) {
    (add_fault(kInjections[kNumbers].fault, Variant<Plan, kInjections, kNumbers>::make), ...);
  }

  void add_fault(Fault fault, bb_variant (*make)(const char*, Precision)) {
    fault.kernel = variants.emplace_back(make(fault.name, fault.precision)).kernel;
    faults.push_back(fault);
  }
};

}  // namespace braggbench::ports::faults
