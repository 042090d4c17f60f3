#include "validate/examination.hpp"

#include <array>
#include <list>

#include <fmt/core.h>

#include "model/frames.hpp"
#include "validate/kernel.hpp"
#include "validate/trial.hpp"

namespace braggbench {
namespace {

constexpr std::uint64_t kOriginal = 0;
constexpr std::uint64_t kSibling = kAllParts;
// A device need not hold several larger problems at once.
constexpr double kMostBytesInCompany = 1.5e9;

// A copy of a member of the family, as the port is given it. It knows if the port writes to it.
class GivenProblem {
 public:
  explicit GivenProblem(const Problem& member)
      : problem_(member.copy()), inputs_(problem_->inputs()), hashes_(present_hashes()) {}

  [[nodiscard]] const Problem& get() const { return *problem_; }
  [[nodiscard]] const ProblemInputs& inputs() const { return inputs_; }

  // At the same addresses, as in a caller's loop.
  void become(const Problem& member) {
    inputs_.copy_values_from(member.inputs());
    hashes_ = present_hashes();
  }

  // As if its memory had been freed and used again.
  void wipe() {
    require_untouched();
    inputs_.clear_values();
    hashes_ = present_hashes();
  }

  void move_image_to_buffer(const PortSession& session) {
    buffer_.emplace(session, inputs_.image_bytes.size()).write(0, inputs_.image_bytes);
    *inputs_.image = {nullptr, buffer_->get()};
    hashes_ = present_hashes();
  }

  void require_untouched() const {
    const std::vector<std::string> hashes = present_hashes();
    for (std::size_t n = 0; n < hashes.size(); ++n) {
      if (hashes[n] == hashes_[n]) continue;
      throw PortError(Status::fail, fmt::format("it wrote to its input `{}`, which is the caller's",
                                                inputs_.parts[n].name));
    }
    if (buffer_ && !buffer_->holds(0, inputs_.image_bytes))
      throw PortError(Status::fail, "its input buffer no longer holds what was written to it");
  }

 private:
  [[nodiscard]] std::vector<std::string> present_hashes() const {
    std::vector<std::string> hashes;
    hashes.reserve(inputs_.parts.size());
    for (const InputPart& part : inputs_.parts)
      hashes.push_back(hash_of({reinterpret_cast<char*>(part.bytes.data()), part.bytes.size()}));
    return hashes;
  }

  SharedProblem problem_;
  ProblemInputs inputs_;
  std::vector<std::string> hashes_;
  std::optional<PortBuffer> buffer_;
};

class Examination {
 public:
  Examination(const PortSession& session, const bb_variant& variant, ProblemFamily& family,
              const GuardedOutputs& outputs, const ExaminationEvents& events)
      : session_(session),
        variant_(variant),
        family_(family),
        outputs_(outputs),
        events_(events),
        given_(family.problem()) {}

  void take_all_steps(const GuardedOutputs& first_outputs) {
    run_one_job_twice(first_outputs);
    solve_in_place(kSibling, "on a sibling problem of the same sizes with other values, ");
    solve_in_place(kOriginal, "on the first problem again, after a sibling, ");
    if (variant_.update != nullptr) update_one_job();
    if (session_.port().create_buffer != nullptr) use_buffers();
    if (!fits_in_company()) return;
    hold_two_jobs();
    if (variant_.upload_batch != nullptr) solve_a_batch();
  }

 private:
  [[nodiscard]] bool fits_in_company() const {
    double bytes = given_.inputs().size_bytes();
    for (const GuardedOutput& output : outputs_) bytes += static_cast<double>(output.size_bytes());
    return bytes <= kMostBytesInCompany;
  }

  // Streamed frames that are fetched in another step would escape the kernel's time.
  static void forbid_reading_frames(const GivenProblem& given, const std::function<void()>& step) {
    const bb_frames* frames = given.inputs().frames;
    const auto read_count = [&] { return frames == nullptr ? 0 : FrameFeed::read_count(*frames); };
    const std::uint64_t before = read_count();
    step();
    if (read_count() != before) throw PortError(Status::fail, "it called read_frame outside `run`");
  }

  static void upload(Trial& trial, const GivenProblem& given) {
    forbid_reading_frames(given, [&] { trial.upload(given.get()); });
  }

  // For a form of a problem that a port need not take.
  static bool is_accepted(const std::function<void()>& upload_step) {
    try {
      upload_step();
      return true;
    } catch (const PortError& error) {
      if (error.status != Status::unsupported) throw;
      return false;
    }
  }

  static void start(Trial& trial, const GuardedOutputs& outputs) {
    trial.poison(outputs);
    trial.bind();
    trial.run();
  }

  void collect(Trial& trial, const GivenProblem& given, std::uint64_t member,
               const GuardedOutputs& outputs, std::uint32_t item = 0) const {
    forbid_reading_frames(given, [&] { trial.download(outputs, item); });
    require_settled_during(outputs, [&] {
      given.require_untouched();
      events_.on_answer(member);
    });
    trial.require_same_in_buffers(outputs, item);
  }

  void solve(Trial& trial, const GivenProblem& given, std::uint64_t member) const {
    start(trial, outputs_);
    collect(trial, given, member, outputs_);
  }

  // A second run shows what the first left behind. It is bound to other buffers.
  void run_one_job_twice(const GuardedOutputs& first_outputs) {
    {
      Trial trial(session_, variant_, OutputPlace::buffers);
      upload(trial, given_);
      start(trial, first_outputs);
      collect(trial, given_, kOriginal, first_outputs);
      events_.on_step("on the job's second run, ");
      trial.retire_buffers();
      solve(trial, given_, kOriginal);
      events_.on_step("on the job's release, ");
    }
    given_.require_untouched();
  }

  void solve_in_place(std::uint64_t member, std::string_view words) {
    events_.on_step(words);
    given_.become(family_.problem(member));
    {
      Trial trial(session_, variant_, OutputPlace::job);
      upload(trial, given_);
      solve(trial, given_, member);
    }
    given_.require_untouched();
  }

  // Each update changes all that it does not name as unchanged.
  void update_one_job() {
    struct Update {
      std::uint64_t member;
      std::uint64_t unchanged_parts;
    };
    constexpr std::array<Update, 4> kUpdates{{{kSibling, 0},
                                              {kFirstPart, kFirstPart},
                                              {kOriginal, kSecondPart},
                                              {kUnnamedParts, kFirstPart | kSecondPart}}};
    events_.on_step("before an update, ");
    std::list<GivenProblem> problems;
    Trial trial(session_, variant_, OutputPlace::buffers);
    upload(trial, problems.emplace_back(family_.problem()));
    start(trial, outputs_);
    const std::size_t count = kernel_named(variant_.kernel).has_named_parts ? kUpdates.size() : 1;
    for (const auto& [member, unchanged_parts] : std::span(kUpdates).first(count)) {
      events_.on_step(fmt::format("after an update with unchanged_parts = {}, ", unchanged_parts));
      GivenProblem& old = problems.back();
      const GivenProblem& next = problems.emplace_back(family_.problem(member));
      forbid_reading_frames(next, [&, unchanged = unchanged_parts] {
        trial.job().update(0, next.get().c_struct(), unchanged);
      });
      session_.synchronize();
      old.wipe();
      solve(trial, next, member);
    }
  }

  void use_buffers() {
    events_.on_step("in a buffer, ");
    constexpr std::array<std::uint32_t, 4> kWords{1, 2, 3, 4};
    constexpr std::array<std::uint32_t, 4> kExpected{1, 2, 1, 4};
    const PortBuffer buffer(session_, sizeof kWords);
    buffer.write(0, std::as_bytes(std::span(kWords)));
    buffer.write(2 * sizeof kWords[0], std::as_bytes(std::span(kWords).first(1)));
    if (!buffer.holds(0, std::as_bytes(std::span(kExpected))) ||
        !buffer.holds(sizeof kWords[0], std::as_bytes(std::span(kExpected).subspan(1)))) {
      throw PortError(Status::fail, "read_buffer does not return what write_buffer was given");
    }
    if (given_.inputs().image == nullptr) return;

    events_.on_step("with its input in a buffer, ");
    GivenProblem chained(family_.problem(kSibling));
    chained.move_image_to_buffer(session_);
    Trial trial(session_, variant_, OutputPlace::job);
    if (is_accepted([&] { upload(trial, chained); })) solve(trial, chained, kSibling);
  }

  // What a port keeps outside its jobs, as in constant memory, now belongs to the second.
  void hold_two_jobs() {
    events_.on_step("with a second job uploaded meanwhile, ");
    const GivenProblem sibling(family_.problem(kSibling));
    Trial first(session_, variant_, OutputPlace::job);
    Trial second(session_, variant_, OutputPlace::job);
    upload(first, given_);
    if (!is_accepted([&] { upload(second, sibling); })) return;
    start(first, outputs_);
    second.run();
    collect(first, given_, kOriginal, outputs_);
    for (const GuardedOutput& output : outputs_) output.poison();
    collect(second, sibling, kSibling, outputs_);
  }

  // The middle item is then updated, which must leave both its neighbours alone.
  void solve_a_batch() {
    events_.on_step("in a batch, ");
    const GivenProblem sibling(family_.problem(kSibling));
    std::array items{&std::as_const(given_), &sibling, &sibling};
    const std::array problems{&items[0]->get(), &items[1]->get(), &items[2]->get()};
    Trial trial(session_, variant_, OutputPlace::buffers);
    if (!is_accepted([&] { trial.upload_batch(problems); })) return;
    const auto solve_all = [&](std::string_view when) {
      start(trial, outputs_);
      for (std::uint32_t item = 0; item < items.size(); ++item) {
        events_.on_step(fmt::format("in item {} of a batch{}, ", item, when));
        for (const GuardedOutput& output : outputs_) output.poison();
        collect(trial, *items.at(item), items.at(item) == &sibling ? kSibling : kOriginal, outputs_,
                item);
      }
    };
    solve_all("");
    if (variant_.update == nullptr) return;
    items[1] = &given_;
    trial.job().update(1, given_.get().c_struct(), 0);
    solve_all(" whose item 1 was updated");
  }

  const PortSession& session_;
  const bb_variant& variant_;
  ProblemFamily& family_;
  const GuardedOutputs& outputs_;
  const ExaminationEvents& events_;
  GivenProblem given_;
};

}  // namespace

void require_settled_during(const GuardedOutputs& outputs, const std::function<void()>& look) {
  const std::string before = hash_of(outputs);
  look();
  if (hash_of(outputs) != before)
    throw PortError(Status::fail, "it was still writing its output when `download` had returned");
}

void examine(const PortSession& session, const bb_variant& variant, ProblemFamily& family,
             const GuardedOutputs& first_outputs, const GuardedOutputs& later_outputs,
             const ExaminationEvents& events) {
  Examination(session, variant, family, later_outputs, events).take_all_steps(first_outputs);
}

}  // namespace braggbench
