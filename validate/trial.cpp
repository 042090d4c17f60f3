#include "validate/trial.hpp"

#include <algorithm>

#include "runtime/status.hpp"
#include "support/lap_timer.hpp"

namespace braggbench {

template <class Step>
double Trial::seconds_of(const Step& step) const {
  session_.synchronize();
  const LapTimer timer;
  step();
  session_.synchronize();
  return timer.seconds();
}

double Trial::upload(const Problem& problem) {
  return upload_seconds_ =
             seconds_of([&] { job_.emplace(session_, variant_, problem.c_struct()); });
}

void Trial::upload_batch(std::span<const Problem* const> problems) {
  item_count_ = problems.size();
  std::vector<const void*> structs;
  for (const Problem* problem : problems) structs.push_back(problem->c_struct());
  job_.emplace(session_, variant_, structs);
}

void Trial::poison(const GuardedOutputs& outputs) {
  for (const GuardedOutput& output : outputs) output.poison();
  const auto varies = [](const GuardedOutput& output) { return output.varies(); };
  if (place_ == OutputPlace::job || !session_.can_bind_outputs(variant_) ||
      std::any_of(outputs.begin(), outputs.end(), varies)) {
    return;
  }
  for (std::size_t n = 0; n < item_count_ * outputs.size(); ++n) {
    const std::span<std::byte> poisoned = outputs[n % outputs.size()].whole();
    if (n == buffers_.size()) buffers_.emplace_back(session_, poisoned.size());
    buffers_[n].write(0, poisoned);
  }
}

double Trial::bind() {
  if (is_bound_ || buffers_.empty()) return 0;
  is_bound_ = true;
  const LapTimer timer;
  for (std::uint32_t n = 0; n < buffers_.size(); ++n)
    job_->bind_output(n, buffers_[n], GuardedOutput::kGuardBytes);
  session_.synchronize();
  return timer.seconds();
}

void Trial::retire_buffers() {
  retired_.insert(retired_.end(), buffers_.begin(), buffers_.end());
  buffers_.clear();
  is_bound_ = false;
}

double Trial::run() {
  return seconds_of([&] { job_->run(); });
}

// The clock starts at once, so that no call between the run and the download goes untimed.
double Trial::download(const GuardedOutputs& outputs, std::uint32_t item) {
  const auto first = static_cast<std::uint32_t>(item * outputs.size());
  LapTimer timer;
  double seconds = 0;
  for (std::uint32_t n = 0; n < outputs.size(); ++n) {
    if (!outputs[n].varies()) continue;
    outputs[n].resize(job_->output_bytes(first + n, outputs[n].layout()));
    seconds += timer.lap();
    outputs[n].poison();
    timer.lap();
  }
  for (std::uint32_t n = 0; n < outputs.size(); ++n)
    job_->download(first + n, {outputs[n].data(), outputs[n].size_bytes()});
  session_.synchronize();
  seconds += timer.lap();
  check_guards(outputs, item);
  return seconds;
}

void Trial::check_guards(const GuardedOutputs& outputs, std::uint32_t item) const {
  std::vector<std::byte> guard(GuardedOutput::kGuardBytes);
  for (std::size_t n = 0; n < outputs.size(); ++n) {
    const auto is_intact_on_device = [&](std::size_t offset_bytes) {
      if (buffers_.empty()) return true;
      buffers_[item * outputs.size() + n].read(offset_bytes, guard);
      return GuardedOutput::is_poison(guard);
    };
    if (!outputs[n].guards_are_intact() || !is_intact_on_device(0) ||
        !is_intact_on_device(guard.size() + outputs[n].size_bytes())) {
      throw PortError(Status::fail, "it wrote outside its output");
    }
  }
}

void Trial::require_same_in_buffers(const GuardedOutputs& outputs, std::uint32_t item) const {
  for (std::size_t n = 0; n < outputs.size() && !buffers_.empty(); ++n) {
    if (!buffers_[item * outputs.size() + n].holds(GuardedOutput::kGuardBytes,
                                                   {outputs[n].data(), outputs[n].size_bytes()})) {
      throw PortError(Status::fail,
                      "the buffer given to bind_output does not hold what download returns");
    }
  }
}

StepSeconds Trial::execute(const GuardedOutputs& outputs) {
  poison(outputs);
  bind();
  return {upload_seconds_, run(), download(outputs)};
}

}  // namespace braggbench
