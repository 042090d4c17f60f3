#include "app/console.hpp"
#include "app/recipe_arguments.hpp"
#include "datasets/exposure.hpp"
#include "datasets/float_image.hpp"
#include "datasets/hdf5.hpp"
#include "datasets/input_error.hpp"
#include "reports/escape.hpp"
#include "validate/diagnosis/evidence.hpp"
#include "validate/direct_sum_solver.hpp"
#include "validate/kernels.hpp"
#include "validate/stored_outputs.hpp"

namespace braggbench::app {
namespace {

// What the file is held to, and what it holds.
struct Submission {
  std::vector<std::unique_ptr<Problem>> summands;
  StoredOutputs outputs;
  std::string description;
  std::string element_name;
};

// A whole image, as `simulate` makes it: spots, a background, or their sum.
Submission read_exposure(const CheckArguments& arguments) {
  const Recipe recipe = recipe_from(arguments.recipe);
  InputContext context;
  lend_direct_sum_solver(context, SolverChoice::cpu);
  Exposure exposure = build_exposure(recipe, context);
  StoredImage image =
      read_stored_image(arguments.output_file, exposure.detector, arguments.dataset);
  say_warnings(context.warnings());

  Submission submission{
      {}, {{}, image.is_float32}, fmt::format("{} model", name_of(recipe.model)), "pixels"};
  submission.outputs.values.push_back(std::move(image.values));
  if (exposure.spots) submission.summands.push_back(problem_from(std::move(*exposure.spots)));
  if (exposure.background)
    submission.summands.push_back(problem_from(std::move(*exposure.background)));
  return submission;
}

// The problem as a port gets it, and as `export` writes it.
Submission read_for_problem(const CheckArguments& arguments, const Case& source) {
  BuiltCase built = build_case(source);
  Submission submission{{},
                        read_outputs_for(*built.problem, arguments.output_file, arguments.dataset),
                        source.kernel + " kernel",
                        "elements"};
  say_warnings(built.warnings);
  submission.summands.push_back(std::move(built.problem));
  return submission;
}

// Whether the file answers the case's own problem, and is not an image such as `simulate` makes.
bool is_for_problem(const CheckArguments& arguments, const Case& source) {
  const RecipeArguments& recipe = arguments.recipe;
  if (!recipe.flags.empty() || !recipe.model.empty() || !recipe.structure_file.empty() ||
      !recipe.layers.empty() || !recipe.mtz_columns.empty()) {
    return false;
  }
  const bool makes_image = source.kernel == "simulation" || source.kernel == "background";
  // No image of `simulate` holds the base.
  return source.ready || !makes_image || source.file.has("base_photons") ||
         (arguments.dataset.empty() && hdf5::is_hdf5_file(arguments.output_file) &&
          read_outputs(arguments.output_file));
}

int judge_and_print(const CheckArguments& arguments, const Submission& submission,
                    JudgeOptions options) {
  std::vector<const Problem*> summands;
  summands.reserve(submission.summands.size());
  for (const auto& problem : submission.summands) summands.push_back(problem.get());
  show_progress("evaluating the reference");
  Judge judge(summands, options);
  const Candidate candidate = candidate_of(submission.outputs, arguments.precision);
  const Verdict verdict = judge(candidate);
  clear_progress();

  fmt::print("{}: {} ({} class, {})\n", printable(arguments.output_file), name_of(verdict.status),
             name_of(arguments.precision), submission.description);
  if (verdict.rel_l2) {
    fmt::print("  {} of {} {} checked, relative L2 error {:.2g}\n", verdict.checked,
               verdict.elements, submission.element_name, *verdict.rel_l2);
  }
  if (verdict.status == Status::pass) {
    if (const Agreement& agreement = verdict.agreement; agreement.elements > 0)
      fmt::print("  the other {} agree with {}\n", agreement.elements, agreement.witness);
    return kSuccess;
  }
  fmt::print("  {}\n", verdict.reason);
  if (verdict.status == Status::unsupported) return kNothingChecked;
  if (const std::optional<Evidence> evidence = gather_evidence(judge, candidate)) {
    for (const std::string& line : explain(judge, candidate, *evidence)) fmt::print("  {}\n", line);
  }
  return kDisagreement;
}

}  // namespace

int check(const CheckArguments& arguments) {
  const RecipeArguments& described = arguments.recipe;
  if (described.case_name.empty()) {
    if (described.flags.empty()) reject("check needs --case, or nanoBragg's flags after --");
    return judge_and_print(arguments, read_exposure(arguments), arguments.judge);
  }
  const Case source = find_case(described.case_name);
  JudgeOptions options = arguments.judge;
  options.limit_l2 = has_l2_limit(source);
  return judge_and_print(arguments,
                         is_for_problem(arguments, source) ? read_for_problem(arguments, source)
                                                           : read_exposure(arguments),
                         options);
}

}  // namespace braggbench::app
