// Chooses and draws a run's pictures while its outputs still exist, in bounded time and bytes.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bench/run.hpp"
#include "reports/viewer/picture.hpp"
#include "validate/port_validation.hpp"

namespace braggbench {

class Gallery {
 public:
  // A picture that cannot be drawn costs the run no more than a warning.
  explicit Gallery(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  // For HarnessEvents::on_validated. Passes have a budget of their own, so they cannot use up that
  // of the failures which come after them.
  void consider(const Target& target, const Validation& validation, const Result& result);

  // Failures first. An output that passed, but whose port then failed while timed, is left out.
  [[nodiscard]] std::vector<Picture> pictures(const Run& run) const;

 private:
  struct Shelf {
    std::size_t pictures_left;
    std::size_t bytes_left;
    std::size_t most_of_a_kind;
    double work_each;
    std::map<std::pair<std::string, std::string>, std::size_t> kinds{};
    std::vector<Picture> pictures{};
  };

  std::function<void(const std::string&)> warn_;
  Shelf failures_{
      .pictures_left = 8, .bytes_left = 8'000'000, .most_of_a_kind = 2, .work_each = kPictureWork};
  Shelf passes_{.pictures_left = 8,
                .bytes_left = 3'000'000,
                .most_of_a_kind = 1,
                .work_each = kPictureWork / 10};
};

// A result file holds no images, but a reproducer holds a problem and the port's wrong output.
// Nothing, and a warning, for a port that crashed or a kernel without a detector.
std::vector<Picture> pictures_of_reproducers(const std::vector<std::filesystem::path>& files,
                                             const std::function<void(const std::string&)>& warn);

}  // namespace braggbench
