#include "validate/diagnosis/shrink.hpp"

#include <fmt/core.h>

#include "support/lap_timer.hpp"
#include "validate/diagnosis/simplify.hpp"

namespace braggbench {
namespace {

class Shrinker {
 public:
  Shrinker(SharedProblem failing, std::function<bool(const Problem&)> fails, double most_seconds)
      : problem_(std::move(failing)), fails_(std::move(fails)), most_seconds_(most_seconds) {}

  Shrunk run() {
    // Sizes come first, since they make every later trial quicker.
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (std::size_t n = 0; n < problem_->simplifications().sizes.size(); ++n) {
        while (cut_size(n)) has_changed = true;
      }
      while (remove_a_feature()) has_changed = true;
    }
    const Simplifications<SharedProblem> left = problem_->simplifications();
    Shrunk shrunk{std::move(problem_), {}, {}, !is_out_of_time_};
    for (const auto& size : left.sizes) {
      if (size.count > 1) shrunk.sizes.push_back(fmt::format("{} {}", size.count, size.unit));
    }
    for (const auto& feature : left.features) shrunk.features.push_back(feature.name);
    return shrunk;
  }

 private:
  bool adopt_if_failing(const std::function<void(SharedProblem&)>& change) {
    is_out_of_time_ = timer_.seconds() > most_seconds_;
    if (is_out_of_time_) return false;
    SharedProblem trial = problem_;
    change(trial);
    if (!fails_(*trial)) return false;
    problem_ = std::move(trial);
    return true;
  }

  // Takes a half off either end, else a quarter, and so on. So a size that must exceed 32 ends
  // at 33.
  bool cut_size(std::size_t number) {
    const auto size = problem_->simplifications().sizes[number];
    for (std::size_t cut = size.count / 2; cut > 0; cut /= 2) {
      for (const std::size_t first : {std::size_t{0}, cut}) {
        if (adopt_if_failing(
                [&](SharedProblem& to) { size.keep(to, first, first + size.count - cut); }))
          return true;
      }
    }
    return false;
  }

  bool remove_a_feature() {
    const auto features = problem_->simplifications().features;
    return std::any_of(features.begin(), features.end(),
                       [&](const auto& feature) { return adopt_if_failing(feature.remove); });
  }

  SharedProblem problem_;
  std::function<bool(const Problem&)> fails_;
  double most_seconds_;
  LapTimer timer_;
  bool is_out_of_time_ = false;
};

}  // namespace

Shrunk shrink(SharedProblem failing, const std::function<bool(const Problem&)>& fails,
              double most_seconds) {
  return Shrinker(std::move(failing), fails, most_seconds).run();
}

}  // namespace braggbench
