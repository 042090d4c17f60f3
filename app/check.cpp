#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/output_names.hpp"
#include "experiment/nanobragg/exposure.hpp"
#include "experiment/nanobragg/float_image.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "kernels/common/isolated_sum.hpp"
#include "reports/escape.hpp"
#include "reports/formats.hpp"
#include "support/input_error.hpp"
#include "validate/cases.hpp"
#include "validate/diagnosis/evidence.hpp"
#include "validate/stored_outputs.hpp"

namespace braggbench::app {
namespace {

// What the file is held to, and what it holds.
struct Submission {
  std::vector<SharedProblem> summands;
  StoredOutputs outputs;
  std::string description;
  std::string element_name;
  std::vector<std::string> warnings;
  std::string input_hash{};
};

// A whole image, as `simulate` makes it: spots, a background, or their sum. The file may be a pipe,
// so it is read into `image` once for all models.
Submission read_exposure(const CheckArguments& arguments, const Recipe& recipe,
                         std::optional<StoredImage>& image) {
  InputContext context;
  lend_isolated_sum(context);
  Exposure exposure = build_exposure(recipe, context);
  if (!image)
    image = read_stored_image(arguments.output_file, exposure.detector, arguments.dataset);

  Submission submission{{},
                        {{image->values}, image->is_float32},
                        fmt::format("{} model", name_of(recipe.model)),
                        "pixels",
                        context.warnings()};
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
                        "elements",
                        built.warnings,
                        built.input_hash};
  submission.summands.push_back(std::move(built.problem));
  return submission;
}

// Whether the file answers the case's own problem, and is not an image such as `simulate` makes.
bool is_for_problem(const CheckArguments& arguments, const Case& source) {
  const RecipeArguments& recipe = arguments.recipe;
  if (!recipe.flags.empty() || !recipe.model.empty() || !recipe.structure.file.empty() ||
      !recipe.layers.empty() || !recipe.mtz_columns.empty()) {
    return false;
  }
  const bool makes_image = source.kernel == "simulation" || source.kernel == "background";
  // No image of `simulate` holds the base.
  return source.ready || !makes_image || source.file.has("base_photons") ||
         std::filesystem::is_directory(arguments.output_file) ||
         (arguments.dataset.empty() && hdf5::is_hdf5_file(arguments.output_file) &&
          read_outputs(arguments.output_file));
}

std::vector<const Problem*> summands_of(const Submission& submission) {
  std::vector<const Problem*> summands;
  summands.reserve(submission.summands.size());
  for (const auto& problem : submission.summands) summands.push_back(problem.get());
  return summands;
}

// The judge and the candidate point into the submission.
struct Hearing {
  Hearing(Submission heard, Precision precision, const JudgeOptions& options)
      : submission(std::move(heard)),
        judge(summands_of(submission), options),
        candidate(candidate_of(submission.outputs, precision)),
        verdict(judge(candidate)) {}

  [[nodiscard]] std::pair<std::uint64_t, double> distance() const {
    return {verdict.wrong, verdict.rel_l2.value_or(INFINITY)};
  }

  Submission submission;
  Judge judge;
  Candidate candidate;
  Verdict verdict;
};

// The first model that the image fits, or else the closest. A model that refuses the flags is left
// out, unless all do.
std::unique_ptr<Hearing> hear_each_model(const CheckArguments& arguments) {
  Recipe recipe = recipe_from(arguments.recipe);
  std::optional<StoredImage> image;
  std::unique_ptr<Hearing> closest;
  std::optional<InputError> refusal;
  std::vector<std::string> nanobragg_warnings;  // they say where that program's own image differs
  for (const Model model : {Model::physical, Model::nanobragg, Model::cctbx}) {
    recipe.model = model;
    try {
      auto hearing = std::make_unique<Hearing>(read_exposure(arguments, recipe, image),
                                               arguments.precision, arguments.judge);
      if (hearing->verdict.status == Status::pass) return hearing;
      if (model == Model::nanobragg) nanobragg_warnings = hearing->submission.warnings;
      if (!closest || hearing->distance() < closest->distance()) closest = std::move(hearing);
    } catch (const InputError& error) {
      if (!refusal) refusal = error;
    }
  }
  if (!closest) throw InputError(refusal.value());
  closest->submission.description += ", the closest of the three";
  std::vector<std::string>& warnings = closest->submission.warnings;
  for (const std::string& warning : nanobragg_warnings) {
    if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end())
      warnings.push_back(warning);
  }
  return closest;
}

std::unique_ptr<Hearing> hear(const CheckArguments& arguments) {
  const RecipeArguments& described = arguments.recipe;
  JudgeOptions options = arguments.judge;
  if (described.case_name.empty()) {
    if (described.flags.empty()) reject("check needs --case, or nanoBragg's flags after --");
    if (described.model.empty()) return hear_each_model(arguments);
  } else {
    const Case source = find_case(described.case_name);
    options.limit_l2 = has_l2_limit(source);
    if (is_for_problem(arguments, source))
      return std::make_unique<Hearing>(read_for_problem(arguments, source), arguments.precision,
                                       options);
  }
  std::optional<StoredImage> image;
  return std::make_unique<Hearing>(read_exposure(arguments, recipe_from(described), image),
                                   arguments.precision, options);
}

// The file stands in the place of a port.
Run run_of(const CheckArguments& arguments, const Hearing& hearing,
           const std::vector<std::string>& diagnosis) {
  Run run = start_run(arguments.judge.seed);
  run.ports.emplace_back().name = std::filesystem::path(arguments.output_file).lexically_normal();
  run.machine = describe_machine({}, run.ports);
  Result& result = run.results.emplace_back();
  result.case_name = "flags";
  if (!arguments.recipe.case_name.empty()) {
    const Case source = find_case(arguments.recipe.case_name);
    result.case_name = source.name;
    result.suites = source.suites;
  }
  result.kernel = hearing.judge.problem().kernel();
  result.port = run.ports.front().name;
  result.variant = "file";
  result.precision = arguments.precision;
  result.input_hash = hearing.submission.input_hash;
  result.work = hearing.judge.problem().work();
  result.verdict = hearing.verdict;
  result.diagnosis = diagnosis;
  return run;
}

void print_findings(const CheckArguments& arguments, const Hearing& hearing,
                    const std::vector<std::string>& diagnosis) {
  const Verdict& verdict = hearing.verdict;
  fmt::print("{}: {} ({} class, {})\n", printable(arguments.output_file), name_of(verdict.status),
             name_of(arguments.precision), hearing.submission.description);
  if (verdict.rel_l2) {
    fmt::print("  {} of {} {} checked, relative L2 error {:.2g}\n", verdict.checked,
               verdict.elements, hearing.submission.element_name, *verdict.rel_l2);
  }
  if (verdict.status != Status::pass) {
    fmt::print("  {}\n", verdict.reason);
  } else if (const Agreement& agreement = verdict.agreement; agreement.elements > 0) {
    fmt::print("  the other {} agree with {}\n", agreement.elements, agreement.witness);
  }
  for (const std::string& line : diagnosis) fmt::print("  {}\n", line);
}

}  // namespace

int check(const CheckArguments& arguments) {
  require_ending("--json", arguments.json_file, {".json"});
  require_ending("--junit", arguments.junit_file, {".xml", ".junit"});
  claim_outputs({arguments.json_file, arguments.junit_file});
  show_progress("evaluating the reference");
  const std::unique_ptr<Hearing> hearing = hear(arguments);
  auto& [submission, judge, candidate, verdict] = *hearing;
  std::vector<std::string> diagnosis;
  if (is_failure(verdict.status)) {
    if (const std::optional<Evidence> evidence = gather_evidence(judge, candidate))
      diagnosis = explain(judge, candidate, *evidence);
  }
  clear_progress();
  say_warnings(submission.warnings);
  print_findings(arguments, *hearing, diagnosis);

  OutputFiles outputs;
  if (!arguments.json_file.empty())
    outputs.add(arguments.json_file, result_json(run_of(arguments, *hearing, diagnosis)));
  if (!arguments.junit_file.empty())
    outputs.add(arguments.junit_file, junit_xml(run_of(arguments, *hearing, diagnosis)));
  outputs.commit();
  if (verdict.status == Status::unsupported) return kNothingChecked;
  return verdict.status == Status::pass ? kSuccess : kDisagreement;
}

}  // namespace braggbench::app
