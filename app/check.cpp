#include "app/console.hpp"
#include "app/recipe_arguments.hpp"
#include "datasets/exposure.hpp"
#include "datasets/float_image.hpp"
#include "datasets/input_error.hpp"
#include "reports/text.hpp"
#include "validate/direct_sum_solver.hpp"

namespace braggbench::app {
namespace {

// A whole image: spots, a background, or their sum.
Verdict judge_image(Exposure exposure, const StoredImage& image, Precision precision,
                    JudgeOptions options) {
  std::optional<SimulationProblem> spots;
  std::optional<BackgroundProblem> background;
  std::vector<const Problem*> parts;
  if (exposure.spots) parts.push_back(&spots.emplace(std::move(*exposure.spots)));
  if (exposure.background) parts.push_back(&background.emplace(std::move(*exposure.background)));
  return Judge(parts, options)(
      {{{parts.front()->outputs().front(), image.values.data()}}, precision, image.is_float32});
}

}  // namespace

int check(const CheckArguments& arguments) {
  const RecipeArguments& described = arguments.recipe;
  if (described.case_name.empty() && described.flags.empty()) {
    reject("check needs --case, or nanoBragg's flags after --");
  }
  const Recipe recipe = recipe_from(described);
  InputContext context;
  lend_direct_sum_solver(context, SolverChoice::cpu);
  Exposure exposure = build_exposure(recipe, context);
  const StoredImage image =
      read_stored_image(arguments.image_file, exposure.detector, arguments.dataset);
  say_warnings(context.warnings());

  JudgeOptions options = arguments.judge;
  options.limit_l2 = !described.case_name.empty() && has_l2_limit(find_case(described.case_name));
  show_progress("evaluating the reference");
  const Verdict verdict = judge_image(std::move(exposure), image, arguments.precision, options);
  clear_progress();

  fmt::print("{}: {} ({} class, {} model)\n", printable(arguments.image_file),
             name_of(verdict.status), name_of(arguments.precision), name_of(recipe.model));
  if (verdict.rel_l2) {
    fmt::print("  {} of {} pixels checked, relative L2 error {:.2g}\n", verdict.checked,
               verdict.elements, *verdict.rel_l2);
  }
  if (verdict.status == Status::pass) return kSuccess;
  fmt::print("  {}\n", verdict.reason);
  return kDisagreement;
}

}  // namespace braggbench::app
