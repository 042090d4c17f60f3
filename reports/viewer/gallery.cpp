#include "reports/viewer/gallery.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "reports/text.hpp"

namespace braggbench {
namespace {

constexpr std::uint64_t kLeastPixelsOfAPass = 4096;

}  // namespace

void Gallery::consider(const Target& target, const Validation& validation, const Result& result) {
  if (validation.outputs.empty()) return;
  const Problem& problem = validation.judge->problem();
  const bool passed = validation.verdict.status == Status::pass;
  if (pictured_pixels(problem) < (passed ? kLeastPixelsOfAPass : 1)) return;
  // One broken variant must not fill the page. Of passes, a kernel gets a small one and a large
  // one.
  Shelf& shelf = passed ? passes_ : failures_;
  const std::string size = is_only_quick(result) ? "small" : "large";
  std::size_t& alike = shelf.kinds[{problem.kernel(), passed ? size : target_name(result)}];
  if (alike == shelf.most_of_a_kind || shelf.pictures_left == 0) return;
  ++alike;
  --shelf.pictures_left;
  try {
    std::optional<Picture> picture =
        picture_of(title_of(result), problem, candidate_of(target, validation.outputs),
                   validation.verdict, shelf.work_each);
    if (!picture || picture->size_bytes() > shelf.bytes_left) return;
    shelf.bytes_left -= picture->size_bytes();
    shelf.pictures.push_back(std::move(*picture));
  } catch (const std::exception& error) {
    warn_(fmt::format("warning: no picture of {}: {}", title_of(result), error.what()));
  }
}

std::vector<Picture> Gallery::pictures(const Run& run) const {
  std::vector<Picture> all = failures_.pictures;
  for (const Picture& picture : passes_.pictures) {
    const auto failed_later = [&](const Result& result) {
      return is_failure(result.verdict.status) && title_of(result) == picture.title;
    };
    if (std::none_of(run.results.begin(), run.results.end(), failed_later)) all.push_back(picture);
  }
  return all;
}

}  // namespace braggbench
