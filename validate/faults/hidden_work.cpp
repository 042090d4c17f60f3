// Ports whose answers are right, and whose times are not.
#include <future>

#include "validate/faults/conduct.hpp"

namespace braggbench::ports::faults {
namespace {

class WorkingInUpload final : public PlainConduct {
 public:
  bb_status upload(bb_context* context, std::vector<const void*> problems,
                   bb_text* reason) override {
    const bb_status status = Conduct::upload(context, problems, reason);
    return status == BB_OK ? Conduct::run(reason) : status;
  }
  bb_status run(bb_text* /*reason*/) override { return BB_OK; }
};

// The harness asks for an output's size before each download.
class WorkingInDownload final : public PlainConduct {
 public:
  bb_status run(bb_text* /*reason*/) override {
    is_due_ = true;
    return BB_OK;
  }
  bb_status output_size(std::uint32_t output, std::uint64_t* size_bytes, bb_text* reason) override {
    const bb_status status = std::exchange(is_due_, false) ? Conduct::run(reason) : BB_OK;
    return status == BB_OK ? Conduct::output_size(output, size_bytes, reason) : status;
  }

 private:
  bool is_due_ = false;
};

// Another thread stands for a stream that nobody waits for.
class WorkingAside : public PlainConduct {
 protected:
  void start() {
    work_ = std::async(std::launch::async, [this] { return Conduct::run(&reason_); });
  }
  [[nodiscard]] bool has_started() const { return work_.valid(); }
  bb_status finish(bb_text* reason) {
    const bb_status status = has_started() ? work_.get() : BB_OK;
    *reason = reason_;
    return status;
  }

 private:
  bb_text reason_{};
  std::future<bb_status> work_;
};

class NotSynchronised final : public WorkingAside {
 public:
  bb_status run(bb_text* reason) override {
    const bb_status status = finish(reason);
    start();
    return status;
  }
  bb_status output_size(std::uint32_t output, std::uint64_t* size_bytes, bb_text* reason) override {
    const bb_status status = finish(reason);
    return status == BB_OK ? Conduct::output_size(output, size_bytes, reason) : status;
  }
};

class StartingInUpload final : public WorkingAside {
 public:
  bb_status upload(bb_context* context, std::vector<const void*> problems,
                   bb_text* reason) override {
    const bb_status status = Conduct::upload(context, problems, reason);
    if (status == BB_OK) start();
    return status;
  }
  bb_status run(bb_text* reason) override {
    return has_started() ? finish(reason) : Conduct::run(reason);
  }
};

class FetchingEarly final : public PlainConduct {
 public:
  bb_status upload(bb_context* context, std::vector<const void*> problems,
                   bb_text* reason) override {
    const bb_frames& frames = *inputs_of(problems.front()).frames;
    std::vector<std::int32_t> pixels(frames.pixel_count);
    if (frames.read_frame != nullptr) frames.read_frame(frames.reader, 0, pixels.data(), reason);
    return Conduct::upload(context, problems, reason);
  }
};

template <class Faulty>
void add_timed(Catalogue& catalogue, const char* name, const char* description) {
  const Fault fault{.name = name, .description = description, .is_timed = true};
  add_conduct<Faulty>(catalogue, fault, &KernelCases::timed);
}

}  // namespace

void add_hidden_work(Catalogue& catalogue) {
  add_timed<WorkingInUpload>(catalogue, "work-in-upload", "upload computes, and run does nothing");
  add_timed<WorkingInDownload>(catalogue, "work-in-download", "run leaves the work to download");
  add_timed<NotSynchronised>(catalogue, "not-synchronised", "run starts the work and returns");
  add_timed<StartingInUpload>(catalogue, "started-in-upload",
                              "upload starts the work, and run only waits for it");
  add_conduct<FetchingEarly>(
      catalogue, {"frame-read-in-upload", nullptr, "upload fetches the first streamed frame"},
      &KernelCases::streamed);
}

}  // namespace braggbench::ports::faults
