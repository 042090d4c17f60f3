// One job of a variant, in this process, with poisoned and guarded outputs.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/port_session.hpp"
#include "validate/guarded_output.hpp"

namespace braggbench {

// Where a job writes: its own memory or, if the port allows it, buffers of ours.
enum class OutputPlace { job, buffers };

struct StepSeconds {
  double upload = 0;
  double run = 0;
  double download = 0;

  [[nodiscard]] double total() const { return upload + run + download; }
};

// A step that returns seconds has the device synchronised before both readings of the clock.
// `outputs` are always those of one problem, and serve each item of a batch in turn.
class Trial {
 public:
  Trial(const PortSession& session, const bb_variant& variant, OutputPlace place)
      : session_(session), variant_(variant), place_(place) {}

  double upload(const Problem& problem);
  void upload_batch(std::span<const Problem* const> problems);
  [[nodiscard]] const PortJob& job() const { return *job_; }

  // Fills the outputs and their guards, on the device too if they are in buffers.
  void poison(const GuardedOutputs& outputs);
  // Binds the buffers that `poison` has made since the last call.
  double bind();
  // The next `poison` makes new buffers.
  void retire_buffers();
  double run();
  // Throws a PortError if a guard was written to.
  double download(const GuardedOutputs& outputs, std::uint32_t item = 0);
  // Throws a PortError unless the buffers, if there are any, hold what was downloaded.
  void require_same_in_buffers(const GuardedOutputs& outputs, std::uint32_t item = 0) const;

  // Poisons, binds, runs and downloads.
  StepSeconds execute(const GuardedOutputs& outputs);

 private:
  template <class Step>
  double seconds_of(const Step& step) const;
  void check_guards(const GuardedOutputs& outputs, std::uint32_t item) const;

  const PortSession& session_;
  const bb_variant& variant_;
  OutputPlace place_;
  std::size_t item_count_ = 1;
  std::vector<PortBuffer> buffers_;  // like the next, they outlive the job
  std::vector<PortBuffer> retired_;
  bool is_bound_ = false;
  std::optional<PortJob> job_;
  double upload_seconds_ = 0;
};

}  // namespace braggbench
