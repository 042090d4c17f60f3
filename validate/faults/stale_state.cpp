// Faults of what a port keeps between problems, and of its optional functions.
#include <algorithm>
#include <map>

#include "validate/faults/conduct.hpp"

namespace braggbench::ports::faults {
namespace {

// Gives the answer that it has kept for the problem's key, if there is one.
template <auto kKeyOf>
class Remembering final : public PlainConduct {
 public:
  bb_status output_size(std::uint32_t output, std::uint64_t* size_bytes, bb_text* reason) override {
    const auto [kept, is_new] =
        answers().try_emplace({kKeyOf(inputs_of(problem()), problem()), output});
    if (is_new) {
      Conduct::output_size(output, size_bytes, reason);
      kept->second.resize(*size_bytes);
      Conduct::download(output, kept->second, reason);
    }
    *size_bytes = kept->second.size();
    return BB_OK;
  }

  bb_status download(std::uint32_t output, std::span<std::byte> host,
                     bb_text* /*reason*/) override {
    const std::vector<std::byte>& kept =
        answers().at({kKeyOf(inputs_of(problem()), problem()), output});
    std::copy(kept.begin(), kept.end(), host.begin());
    return BB_OK;
  }

 private:
  static auto& answers() {
    static std::map<std::pair<std::uintptr_t, std::uint32_t>, std::vector<std::byte>> by_key;
    return by_key;
  }
};

std::uintptr_t size_of_inputs(const ProblemInputs& inputs, const void* /*problem*/) {
  return static_cast<std::uintptr_t>(inputs.size_bytes());
}

std::uintptr_t address_of(const ProblemInputs& /*inputs*/, const void* problem) {
  return reinterpret_cast<std::uintptr_t>(problem);
}

// As with parameters in a GPU's constant memory.
class SharingState final : public PlainConduct {
 public:
  bb_status upload(bb_context* context, std::vector<const void*> problems,
                   bb_text* reason) override {
    last_uploaded_ = problems.front();
    return Conduct::upload(context, problems, reason);
  }
  bb_status run(bb_text* reason) override {
    Conduct::update(0, last_uploaded_, 0, reason);
    return Conduct::run(reason);
  }

 private:
  static inline const void* last_uploaded_ = nullptr;
};

// A stale job keeps its answer, since the problem that it was given may be gone.
template <bool kOnlyWithParts>
class IgnoringUpdates final : public Conduct {
 public:
  static void restrict(bb_variant& variant) { variant.bind_output = nullptr; }
  static bool suits(const bb_variant& right) {
    return !kOnlyWithParts || kernel_named(right.kernel).has_named_parts;
  }

  bb_status update(std::uint32_t item, const void* problem, std::uint64_t unchanged_parts,
                   bb_text* reason) override {
    is_stale_ = !kOnlyWithParts || unchanged_parts != 0;
    return is_stale_ ? BB_OK : Conduct::update(item, problem, unchanged_parts, reason);
  }
  bb_status run(bb_text* reason) override { return is_stale_ ? BB_OK : Conduct::run(reason); }

 private:
  bool is_stale_ = false;
};

class UpdatingFirstItem final : public Conduct {
 public:
  bb_status update(std::uint32_t /*item*/, const void* problem, std::uint64_t unchanged_parts,
                   bb_text* reason) override {
    return Conduct::update(0, problem, unchanged_parts, reason);
  }
};

class ReversingBatches final : public Conduct {
 public:
  bb_status upload(bb_context* context, std::vector<const void*> problems,
                   bb_text* reason) override {
    return Conduct::upload(context, {problems.rbegin(), problems.rend()}, reason);
  }
};

class IgnoringBindings final : public Conduct {
 public:
  static bool suits(const bb_variant& right) { return right.bind_output != nullptr; }

  bb_status bind_output(std::uint32_t /*output*/, bb_buffer* /*buffer*/,
                        std::uint64_t /*offset_bytes*/, bb_text* /*reason*/) override {
    return BB_OK;
  }
};

// Its answer is right, and the damage shows only afterwards.
class SpoilingInputs final : public PlainConduct {
 public:
  ~SpoilingInputs() override { inputs_of(problem()).parts.back().bytes.front() ^= std::byte{1}; }
};

}  // namespace

void add_stale_state(Catalogue& catalogue) {
  constexpr auto kSmall = &KernelCases::small;
  add_conduct<Remembering<size_of_inputs>>(
      catalogue, {"stale-by-size", nullptr, "It solves again only when the sizes change"}, kSmall);
  add_conduct<Remembering<address_of>>(
      catalogue,
      {"stale-by-address", nullptr, "It solves again only when the problem's address changes"},
      kSmall);
  add_conduct<SharingState>(
      catalogue, {"jobs-share-state", nullptr, "Every job solves the problem uploaded last"},
      kSmall);
  add_conduct<IgnoringUpdates<false>>(catalogue, {"update-ignored", nullptr, "update does nothing"},
                                      kSmall);
  add_conduct<IgnoringUpdates<true>>(
      catalogue, {"update-keeps-too-much", nullptr, "One unchanged part is taken for all"}, kSmall);
  add_conduct<UpdatingFirstItem>(
      catalogue, {"update-of-first-item", nullptr, "update replaces a batch's first problem"},
      kSmall);
  add_conduct<ReversingBatches>(
      catalogue, {"batch-reversed", nullptr, "A batch's outputs are in the wrong order"}, kSmall);
  add_conduct<IgnoringBindings>(catalogue, {"binding-ignored", nullptr, "bind_output does nothing"},
                                kSmall);
  add_conduct<SpoilingInputs>(
      catalogue, {"input-overwritten", nullptr, "release writes to the caller's array"}, kSmall);
}

}  // namespace braggbench::ports::faults
