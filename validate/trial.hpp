// One problem on one variant, in this process, with poisoned and guarded outputs.
#pragma once

#include <optional>
#include <vector>

#include "validate/guarded_output.hpp"
#include "validate/port_session.hpp"

namespace braggbench {

struct StepSeconds {
  double upload = 0;
  double run = 0;
  double download = 0;
};

class Trial {
 public:
  // Uploads the problem.
  Trial(const PortSession& session, const bb_variant& variant, const Problem& problem);

  // Runs and downloads. Where the port lets the caller supply its output buffers, the poison and
  // the guards are on its device too. Throws a PortError if a guard was written to.
  StepSeconds execute(const GuardedOutputs& outputs);

 private:
  template <class Step>
  double seconds_of(const Step& step) const;
  void poison(const GuardedOutputs& outputs);
  void check_guards(const GuardedOutputs& outputs) const;

  const PortSession& session_;
  std::vector<OutputLayout> layouts_;
  bool binds_outputs_;
  std::vector<PortBuffer> buffers_;  // they outlive the job
  std::optional<PortJob> job_;
  double upload_seconds_ = 0;
};

}  // namespace braggbench
