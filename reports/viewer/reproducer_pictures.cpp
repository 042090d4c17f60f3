// The pictures of reproducers.
#include "reports/viewer/gallery.hpp"
#include "support/input_error.hpp"
#include "validate/stored_outputs.hpp"

namespace braggbench {
namespace {

std::optional<Picture> picture_of_reproducer(const std::filesystem::path& file) {
  const ProblemLabel label = read_problem_label(file);
  const std::optional<Precision> precision = precision_named(label.precision);
  if (!precision) reject("{} is a problem, but no reproducer of a failure", file.string());
  if (!read_outputs(file)) return std::nullopt;
  const SharedProblem problem = read_problem(file);
  const StoredOutputs outputs = read_outputs_for(*problem, file, {});
  return picture_of(file.stem(), *problem, candidate_of(outputs, *precision));
}

}  // namespace

std::vector<Picture> pictures_of_reproducers(const std::vector<std::filesystem::path>& files,
                                             const std::function<void(const std::string&)>& warn) {
  std::vector<Picture> pictures;
  for (const std::filesystem::path& file : files) {
    if (std::optional<Picture> picture = picture_of_reproducer(file)) {
      pictures.push_back(std::move(*picture));
    } else {
      warn(fmt::format("warning: {} holds no image", file.string()));
    }
  }
  return pictures;
}

}  // namespace braggbench
