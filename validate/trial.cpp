#include "validate/trial.hpp"

#include <algorithm>

#include "validate/lap_timer.hpp"
#include "validate/status.hpp"

namespace braggbench {

template <class Step>
double Trial::seconds_of(const Step& step) const {
  session_.synchronize();
  const LapTimer timer;
  step();
  session_.synchronize();
  return timer.seconds();
}

Trial::Trial(const PortSession& session, const bb_variant& variant, const Problem& problem)
    : session_(session),
      layouts_(problem.outputs()),
      binds_outputs_(session.can_bind_outputs(variant) &&
                     std::none_of(layouts_.begin(), layouts_.end(),
                                  [](const OutputLayout& layout) { return layout.varies; })) {
  upload_seconds_ = seconds_of([&] { job_.emplace(session, variant, problem); });
}

void Trial::poison(const GuardedOutputs& outputs) {
  for (std::uint32_t n = 0; n < outputs.size(); ++n) {
    outputs[n].poison();
    if (!binds_outputs_) continue;
    if (n == buffers_.size()) {
      job_->bind_output(n, buffers_.emplace_back(session_, outputs[n].whole().size()),
                        GuardedOutput::kGuardBytes);
    }
    buffers_[n].write(0, outputs[n].whole());
  }
}

void Trial::check_guards(const GuardedOutputs& outputs) const {
  std::vector<std::byte> guard(GuardedOutput::kGuardBytes);
  for (std::size_t n = 0; n < outputs.size(); ++n) {
    const auto is_intact_on_device = [&](std::size_t offset_bytes) {
      if (!binds_outputs_) return true;
      buffers_[n].read(offset_bytes, guard);
      return GuardedOutput::is_poison(guard);
    };
    if (!outputs[n].guards_are_intact() || !is_intact_on_device(0) ||
        !is_intact_on_device(guard.size() + outputs[n].size_bytes())) {
      throw PortError(Status::fail, "it wrote outside its output");
    }
  }
}

StepSeconds Trial::execute(const GuardedOutputs& outputs) {
  poison(outputs);
  StepSeconds seconds{upload_seconds_, seconds_of([&] { job_->run(); }), 0};
  for (std::uint32_t n = 0; n < outputs.size(); ++n) {
    if (!outputs[n].varies()) continue;
    seconds.download += seconds_of([&] { outputs[n].resize(job_->output_bytes(n, layouts_[n])); });
    outputs[n].poison();
  }
  seconds.download += seconds_of([&] {
    for (std::uint32_t n = 0; n < outputs.size(); ++n) {
      job_->download(n, {outputs[n].data(), outputs[n].size_bytes()});
    }
  });
  check_guards(outputs);
  return seconds;
}

}  // namespace braggbench
