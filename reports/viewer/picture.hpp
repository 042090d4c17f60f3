// What the page's viewer shows of one port's output: the reference, the port and their difference.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "validate/judge.hpp"

namespace braggbench {

// A dot of a layer is 0 for nothing, 1 to kGreyLevels on the picture's grey scale, or an ink.
// Where a dot stands for several pixels, the highest wins.
inline constexpr std::uint8_t kGreyLevels = 128;

enum class Ink : std::uint8_t {
  masked = kGreyLevels + 1,
  background,
  signal,
  strong,
  missed,
  extra,
  // An error, by its share of the bound.
  within_thousandth,
  within_hundredth,
  within_tenth,
  within_bound,
  over_bound,
  over_tenfold,
  over_thousandfold,
  over_millionfold,
  not_a_number,
  // For marks.
  spot,
  summed,
  discarded,
  wrong,
};

// A set of them is their sum.
enum Pane : unsigned { kReferencePane = 1, kPortPane = 2, kDifferencePane = 4, kAllPanes = 7 };

struct Picture {
  // In a panel's pixels, of which pixel i covers [i, i + 1).
  struct Place {
    std::uint32_t panel = 0;
    double x = 0;
    double y = 0;
  };
  // The point (x, y) of a panel is drawn at origin + x fast + y slow.
  struct Panel {
    int width = 0;
    int height = 0;
    std::array<double, 2> origin{};
    std::array<double, 2> fast{};
    std::array<double, 2> slow{};
  };
  struct Patch {
    std::uint32_t panel = 0;
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
  };
  // Pixels that are drawn with one dot for each `bin` x `bin` of them.
  struct Sheet {
    int bin = 1;
    std::vector<Patch> patches;
  };
  struct Layer {
    unsigned panes = 0;
    // For each sheet, a grey PNG of its patches' dots one after the other, or nothing.
    std::vector<std::string> pngs;
  };
  struct Marks {
    unsigned panes = 0;
    Ink ink = Ink::wrong;
    std::vector<Place> places;
  };
  struct GreyScale {
    double least = 0;
    double most = 1;
    bool is_logarithmic = false;

    [[nodiscard]] std::uint8_t level_of(double value) const;
  };

  std::string title;
  Verdict verdict;
  std::vector<std::string> notes;  // what is shown, and what is left out
  std::vector<Panel> panels;
  std::vector<Sheet> sheets;  // the whole detector, and perhaps a window with every pixel
  std::vector<Layer> layers;  // from the bottom
  std::vector<Marks> marks;
  std::set<Ink> inks;  // that are used
  GreyScale scale;
  Place focus;  // where it went wrong, or else a place with signal
  bool has_reference_in_window_only = false;

  // About what it adds to a page.
  [[nodiscard]] std::size_t size_bytes() const;
};

// What the reference may do for one picture: in samples for an image, and in pixels for frames.
// This much takes it a few seconds.
inline constexpr double kPictureWork = 2e7;

// Nothing for a kernel whose output does not lie on a detector. This one judges the candidate
// first.
std::optional<Picture> picture_of(const std::string& title, const Problem& problem,
                                  const Candidate& candidate);
std::optional<Picture> picture_of(const std::string& title, const Problem& problem,
                                  const Candidate& candidate, const Verdict& verdict,
                                  double most_work = kPictureWork);

// Of an image or of one frame. It is 0 for a problem that has no picture.
std::uint64_t pictured_pixels(const Problem& problem);

}  // namespace braggbench
