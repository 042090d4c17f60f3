// The Device of ports/common/arithmetic/steps.hpp on the emulated GPU. Any step can be replaced.
#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "ports/common/algorithms/spot_finding/threshold.hpp"
#include "ports/common/cpu/intrinsics.hpp"
#include "validate/faults/emulated_gpu.hpp"

namespace braggbench::ports::faults {

inline constexpr int kWaveScratchWords = 256;

// A team of 64 lanes, of which its code may assume fewer.
struct Wave : SoloTeam<Cpu, kWaveScratchWords> {
  std::uint64_t ballot_lanes = UINT64_MAX;  // a bit for each lane whose vote counts
  std::uint64_t summed_lanes = UINT64_MAX;  // likewise for sums

  template <class Predicate>
  [[nodiscard]] std::uint64_t vote(int count, const Predicate& holds) const {
    return SoloTeam::vote(count, holds) & ballot_lanes;
  }

  template <class Sums, class Add>
  Sums sum(int count, const Add& add) const {
    return SoloTeam::sum<Sums>(count, [&](Sums& sums, int number) {
      if ((summed_lanes >> number % 64 & 1U) != 0) add(sums, number);
    });
  }

  // Lane n takes bit n of each word.
  template <class Sums, class Add>
  Sums sum_over_bits(const std::uint64_t* words, int first, int end, const Add& add) const {
    return SoloTeam::sum_over_bits<Sums>(words, first, end, [&](Sums& sums, int word, int bit) {
      if ((summed_lanes >> bit & 1U) != 0) add(sums, word, bit);
    });
  }
};

// A valid pixel and its surroundings.
struct Window {
  const WindowedPanel<0>& panel;
  int x;
  int y;
};

WindowSums sums_over(const Window& window);

struct FrameContext : Context {
  template <class Step, class... Team>
  using Call = std::function<void(const Step& step, Team&... team, std::uint64_t number)>;

  template <class Step>
  void replace(Call<Step> call) {
    replacements.emplace_back(std::move(call));
  }
  template <class Step>
  void replace_for_teams(Call<Step, Wave> call) {
    replacements.emplace_back(std::move(call));
  }

  // The last replacement, or else the step itself.
  template <class Step, class... Team>
  [[nodiscard]] Call<Step, Team...> call_for() const {
    Call<Step, Team...> call = [](const Step& step, Team&... team, std::uint64_t number) {
      step(team..., number);
    };
    for (const std::any& replacement : replacements) {
      if (const auto* found = std::any_cast<Call<Step, Team...>>(&replacement)) call = *found;
    }
    return call;
  }

  std::vector<std::any> replacements;
  Wave wave{};
  decltype(&sums_over) window_sums = sums_over;
  bool waits_for_frames = true;  // until a batch's last one has been copied
};

class StepDevice {
 public:
  using Intrinsics = Cpu;
  static constexpr int kBandRows = 64;
  static constexpr bool kQueuesWork = false;

  class FrameStream {
   public:
    FrameStream(bb_context& context, const bb_frames& frames, std::uint32_t batch_frames);
    void for_each_batch(const std::function<void(std::uint32_t, const std::int32_t*)>& visit);

   private:
    const FrameContext& context_;
    const bb_frames& frames_;
    std::uint32_t batch_frames_;
    std::vector<std::int32_t> pixels_;
  };

  explicit StepDevice(bb_context& context) : context_(static_cast<FrameContext&>(context)) {}

  template <class Step>
  void each(std::uint64_t count, const Step& step) const {
    const auto call = context_.call_for<Step>();
    Grid().launch(count, [&](std::uint64_t number) { call(step, number); });
  }

  template <class Step>
  void each_team(std::uint64_t count, const Step& step) const {
    static_assert(kScratchWordsOf<Step> <= kWaveScratchWords);
    const auto call = context_.call_for<Step, Wave>();
    Wave wave = context_.wave;
    for (std::uint64_t number = 0; number < count; ++number) call(step, wave, number);
  }

  // A wave votes on each word of the bitmaps.
  void mark_strong(const Threshold& threshold) const;

 private:
  [[nodiscard]] bool is_strong(const Threshold& threshold, std::uint32_t frame,
                               std::uint32_t element) const;

  const FrameContext& context_;
};

// A copy of a spot-finding problem, but for its pixels.
struct SpotSearch {
  explicit SpotSearch(const bb_spot_finding& given);
  SpotSearch(const SpotSearch&) = delete;
  SpotSearch& operator=(const SpotSearch&) = delete;
  ~SpotSearch() = default;

  std::vector<bb_frame_panel> panels;
  bb_frames frames;
  bb_spot_finding criteria;
};

}  // namespace braggbench::ports::faults
