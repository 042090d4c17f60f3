#include "app/failure_diagnosis.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/console.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "reports/text.hpp"
#include "support/input_error.hpp"
#include "validate/diagnosis/evidence.hpp"
#include "validate/diagnosis/reproducer.hpp"
#include "validate/problem_file.hpp"

namespace braggbench::app {
namespace {

bool is_plain(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-' || letter == '_';
}

std::string for_file_name(std::string name) {
  constexpr std::size_t kLongest = 70;
  std::replace_if(name.begin(), name.end(), std::not_fn(is_plain), '_');
  return name.substr(0, kLongest);
}

// What --port takes for it: a name where that finds it, or else a path from here.
std::string request_for(const PortFile& file) {
  if (file.command) return file.name + "=exec:" + file.command->text();
  if (file.path.empty()) return file.name;
  for (const PortFile& installed : installed_ports()) {
    if (installed.path == file.path) return installed.name;
  }
  return "." / file.path.lexically_proximate(std::filesystem::current_path());
}

std::string describe(const Shrunk& shrunk) {
  return fmt::format(
      "shrunk{}: {}; it {} {}", shrunk.is_finished ? "" : " as far as time allowed",
      shrunk.sizes.empty() ? "one of everything" : fmt::format("{}", fmt::join(shrunk.sizes, ", ")),
      shrunk.is_finished ? "needs" : "still has",
      shrunk.features.empty() ? "no special feature"
                              : fmt::format("{}", fmt::join(shrunk.features, ", ")));
}

}  // namespace

bool FailureDiagnosis::is_replay(const Result& result) const {
  return std::any_of(selection_.cases.begin(), selection_.cases.end(),
                     [&](const std::string& name) {
                       return std::filesystem::path(name).stem() == result.case_name &&
                              hdf5::is_hdf5_file(name) && !read_problem_label(name).target.empty();
                     });
}

void FailureDiagnosis::save(const std::filesystem::path& file, std::string_view content) const {
  std::filesystem::create_directories(folder_);
  write_file(file, content);
}

std::string FailureDiagnosis::replay_command(const Target& target, const JudgeOptions& options,
                                             const std::filesystem::path& file) const {
  std::string port = request_for(target.port->file);
  const std::string& variant = target.variant.name;
  const bool is_program = target.port->file.command.has_value();
  if (!is_program && PortRequest(port + ":" + variant).variant == variant)
    port += ":" + variant;  // not "a/b"
  std::string command =
      fmt::format("braggbench validate --case {} --port {}", for_shell(file), for_shell(port));
  if (is_program) command += fmt::format(" --precision {}", name_of(target.variant.precision));
  if (target.device.device != 0) command += fmt::format(" --device {}", target.device.device);
  if (target.device.threads != 0) command += fmt::format(" --threads {}", target.device.threads);
  if (selection_.timeout_s != Selection().timeout_s)
    command += fmt::format(" --timeout {}", selection_.timeout_s);
  if (options.repeats > 1) command += fmt::format(" --repeat {}", options.repeats);
  command += fmt::format(" --seed {}", options.seed);
  return options.full ? command + " --full" : command;
}

void FailureDiagnosis::save_reproducer(const Target& target, const Problem& problem,
                                       const JudgeOptions& options,
                                       const std::filesystem::path& file, Result& result) const {
  show_progress(fmt::format("shrinking {}", result.case_name));
  const Reproducer reproducer =
      find_reproducer(target, problem, options, result.verdict.status, selection_.timeout_s);
  if (result.verdict.status != Status::timeout) {
    result.diagnosis.push_back(reproducer.has_failed_again
                                   ? describe(reproducer.shrunk)
                                   : "not shrunk: it did not fail like this in a new process");
  }
  const ProblemLabel label{result.kernel, result.suites, target_name(result),
                           std::string(name_of(target.variant.precision))};
  save(file, encode_problem(*reproducer.shrunk.problem, label, reproducer.outputs));
  result.diagnosis.push_back("replay: " + replay_command(target, options, file));
}

void FailureDiagnosis::operator()(const Target& target, Judge& judge, const Validation& validation,
                                  Result& result) {
  if (!is_failure(validation.verdict.status) || result.is(Expectation::excused)) return;
  std::optional<Evidence> evidence;
  if (!validation.outputs.empty()) {
    const Candidate candidate = candidate_of(target, validation.outputs);
    const Candidate other_run = candidate_of(target, validation.other_outputs);
    evidence = gather_evidence(*validation.judge, candidate,
                               other_run.outputs.empty() ? nullptr : &other_run);
    if (evidence) result.diagnosis = explain(*validation.judge, candidate, *evidence);
  }

  const std::string variant = for_file_name(result.port) + "." + for_file_name(result.variant);
  if (folder_.empty() || is_replay(result) ||
      !reproduced_.insert(variant + "." + result.kernel).second)
    return;
  const std::string stem = folder_ / (for_file_name(result.case_name) + "." + variant);
  try {
    if (evidence) {
      save(stem + ".png", difference_png(*evidence));
      result.diagnosis.push_back("difference image: " + stem + ".png");
    }
    if (target.port->file.takes_flags()) return;  // they cannot describe a shrunk problem
    save_reproducer(target, judge.problem(), judge.options(), stem + ".h5", result);
  } catch (const std::runtime_error& error) {
    // The verdict stands, and the other cases go on.
    result.diagnosis.push_back(fmt::format("no reproducer: {}", error.what()));
  }
}

}  // namespace braggbench::app
