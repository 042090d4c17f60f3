#include "bench/harness.hpp"

#include <algorithm>
#include <ctime>
#include <deque>
#include <map>
#include <span>
#include <sstream>

#include <fmt/chrono.h>

#include "bench/case_flags.hpp"
#include "revision.hpp"
#include "support/input_error.hpp"
#include "validate/cases.hpp"

namespace braggbench {
namespace {

bool takes_part(const SelectedPort& port) {
  return port.is_named || !port.facts.obstacle ||
         port.facts.obstacle->status != Status::unavailable;
}

// Beside such a program all simulations use the nanobragg model, so that all do the same work.
bool any_takes_flags(const std::vector<SelectedPort>& ports) {
  return std::ranges::any_of(
      ports, [](const SelectedPort& port) { return port.facts.file.takes_flags(); });
}

// A traceback, or the end of what a program has printed, follows the first line of a reason.
void move_further_lines_to_diagnosis(Result& result) {
  std::istringstream lines(result.verdict.reason);
  std::getline(lines, result.verdict.reason);
  auto place = result.diagnosis.begin();
  for (std::string line; std::getline(lines, line);)
    place = result.diagnosis.insert(place, line) + 1;
}

// One case on its way through the ports. Its problem is built when the first of them needs it.
class CaseRun {
 public:
  CaseRun(const Case& source, const HarnessOptions& options, const HarnessEvents& events,
          HarnessOutcome& outcome, bool is_beside_flags)
      : source_(source),
        is_beside_flags_(is_beside_flags && source.kernel == "simulation" && !source.ready),
        options_(options),
        events_(events),
        run_(outcome.run),
        base_run_(outcome.base) {}

  void run_port(const SelectedPort& port) {
    if (port.base) validate_base(port);
    bool has_kernel = false;
    for (const VariantFacts& variant : port.facts.variants) {
      has_kernel = has_kernel || variant.kernel == source_.kernel;
      if (variant.kernel == source_.kernel && port.includes(variant.name))
        run_variant(port, variant);
    }
    if (has_kernel) return;
    for (const std::string& variant : port.variants) {
      Result result = blank_result(port.facts.name, variant);
      result.verdict = verdict_of(port.facts.obstacle.value_or(PortError(
          Status::unsupported, fmt::format("the port has no {} kernel", source_.kernel))));
      record(std::move(result), port);
      if (variant.empty()) return;  // it stands for all of them
    }
  }

  // Validates a group of cases of one kernel ahead of their turns, with a process for each variant.
  static void validate_together(std::deque<CaseRun>& group, const SelectedPort& port) {
    const CaseRun& first = group.front();
    const Selection& selection = first.options_.selection;
    for (const VariantFacts& variant : port.facts.variants) {
      if (variant.kernel != first.source_.kernel || !port.includes(variant.name)) continue;
      first.events_.on_progress(
          fmt::format("{} on {}:{}", first.source_.name, port.facts.name, variant.name));
      std::vector<ProblemFamily*> families;
      for (CaseRun& member : group) {
        member.build();
        families.push_back(member.family_.get());
      }
      std::vector<Validation> validations =
          validate_in_turn({&port.facts, variant, selection.device}, families, selection.timeout_s);
      for (std::size_t n = 0; n < group.size(); ++n)
        group[n].validated_[{port.facts.name, variant.name}] = std::move(validations[n]);
    }
  }

 private:
  [[nodiscard]] std::optional<Model> model() const {
    return is_beside_flags_ ? std::optional(Model::nanobragg) : std::nullopt;
  }

  void build() {
    if (built_.problem) return;
    try {
      built_ = build_case(source_, model());
    } catch (const MissingData& error) {
      throw PortError(Status::unavailable, error.what());
    }
    // The quick cases use odd features on purpose.
    if (!source_.is_in("quick") || is_beside_flags_) {
      for (const std::string& warning : built_.warnings) {
        events_.on_note(fmt::format("warning: {}: {}", source_.name, warning));
      }
    }
    JudgeOptions judge_options = options_.judge;
    judge_options.limit_l2 = has_l2_limit(source_);
    family_ = std::make_unique<ProblemFamily>(*built_.problem, judge_options);
    if (is_beside_flags_) flags_ = flags_of(source_, *built_.problem);
  }

  // Once the case is built.
  [[nodiscard]] Target target_of(const PortFacts& port, const VariantFacts& variant) const {
    return {&port, variant, options_.selection.device, flags_ ? &*flags_ : nullptr};
  }

  [[nodiscard]] Result blank_result(const std::string& port, const std::string& variant) const {
    Result result;
    result.case_name = source_.name;
    result.kernel = source_.kernel;
    result.suites = source_.suites;
    result.port = port;
    result.variant = variant;
    if (const std::optional<Model> other = model()) result.model_override = name_of(*other);
    return result;
  }

  void describe_inputs(Result& result) const {
    if (!built_.problem) return;
    result.input_hash = built_.input_hash;
    result.work = built_.problem->work();
  }

  void apply_expectations(Result& result) const {
    if (options_.expectations) result.expectation = options_.expectations->outcome_for(result);
  }

  void record(Result result, const SelectedPort& port) {
    if (!port.facts.file.is_library()) move_further_lines_to_diagnosis(result);
    describe_inputs(result);
    apply_expectations(result);
    events_.on_result(result);
    run_.results.push_back(std::move(result));
  }

  Result attempt(const std::string& port, const VariantFacts& variant,
                 const std::function<void(Result&)>& work) {
    Result result = blank_result(port, variant.name);
    result.precision = variant.precision;
    events_.on_progress(fmt::format("{} on {}:{}", source_.name, port, variant.name));
    try {
      work(result);
    } catch (const PortError& error) {
      result.verdict = verdict_of(error);
    }
    return result;
  }

  // All the base's variants, so that a comparison shows those that the new build has lost.
  void validate_base(const SelectedPort& port) {
    for (const VariantFacts& variant : port.base->variants) {
      if (variant.kernel != source_.kernel || !port.includes(variant.name)) continue;
      base_run_.results.push_back(attempt(port.base->name, variant, [&](Result& result) {
        build();
        describe_inputs(result);
        result.verdict =
            validate_target(target_of(*port.base, variant), *family_, options_.selection.timeout_s)
                .verdict;
      }));
      if (base_run_.results.back().verdict.status == Status::pass)
        passed_bases_.emplace_back(target_of(*port.base, variant), base_run_.results.size() - 1);
    }
  }

  void run_variant(const SelectedPort& port, const VariantFacts& variant) {
    record(attempt(port.facts.name, variant,
                   [&](Result& result) {
                     if (port.facts.obstacle) throw PortError(*port.facts.obstacle);
                     build();
                     const Target target = target_of(port.facts, variant);
                     validate(target, result);
                     if (result.verdict.status != Status::pass || !options_.timing) return;
                     time_beside_base(target, result);
                     if (result.verdict.status != Status::pass || port.facts.file.command) return;
                     if (!source_.is_in("quick")) find_limit(port.facts, variant, result);
                     if (flags_ && port.facts.file.is_library()) time_own_process(target, result);
                   }),
           port);
  }

  void time_beside_base(const Target& target, Result& result) {
    std::vector<Contender> contenders;
    for (const auto& [base, number] : passed_bases_) {
      if (base.port->name == target.port->name && base.variant.name == target.variant.name)
        contenders.push_back({base, &base_run_.results[number]});
    }
    contenders.push_back({target, &result});
    time_in_turn(contenders, family_->judge(), *options_.timing, options_.selection.timeout_s);
  }

  void validate(const Target& target, Result& result) {
    auto earlier = validated_.extract({target.port->name, target.variant.name});
    const Validation validation =
        earlier ? std::move(earlier.mapped())
                : validate_target(target, *family_, options_.selection.timeout_s);
    result.verdict = validation.verdict;
    apply_expectations(result);
    if (events_.on_validated) events_.on_validated(target, family_->judge(), validation, result);
  }

  void find_limit(const PortFacts& port, const VariantFacts& variant, Result& result) {
    auto& ceilings = port.is_gpu ? run_.machine.gpu_ceilings : run_.machine.cpu_ceilings;
    const Selection& selection = options_.selection;
    if (!ceilings) ceilings = measure_ceilings(port.is_gpu, selection.device, selection.timeout_s);
    if (!ceilings) return;
    const Method method{variant.precision, variant.name, port.is_gpu};
    result.limit = binding_limit(built_.problem->least_work(method), *ceilings,
                                 median(result.timing.kernel_seconds));
  }

  // `simulate` on that port, whole process against whole process.
  void time_own_process(const Target& target, Result& result) {
    const PortFile& file = target.port->file;
    const std::string port = file.path.empty() ? file.name : file.path.string();
    PortFacts program = *target.port;
    program.file.command = Command({program_path(), "simulate", "--model", "nanobragg", "--port",
                                    port + ":" + target.variant.name, "--device",
                                    std::to_string(target.device.device), "{flags}"});
    Result whole = result;
    time_in_turn({{target_of(program, target.variant), &whole}}, family_->judge(),
                 options_.timing.value(), options_.selection.timeout_s);
    result.timing.process_seconds = whole.timing.process_seconds;
    if (whole.verdict.status == Status::pass) return;
    result.verdict = whole.verdict;
    result.timing = {};
    result.limit.reset();  // it is a share of the kernel time
  }

  const Case& source_;
  bool is_beside_flags_;
  const HarnessOptions& options_;
  const HarnessEvents& events_;
  Run& run_;
  Run& base_run_;
  std::vector<std::pair<Target, std::size_t>> passed_bases_;  // with their places in its results
  std::map<std::pair<std::string, std::string>, Validation> validated_;  // by port and variant
  BuiltCase built_;
  std::unique_ptr<ProblemFamily> family_;
  std::optional<CaseFlags> flags_;
};

// Random problems are small and many, so those of one kernel share their processes. So do the quick
// cases if all ports are in Python, which may take seconds to start.
std::size_t group_size(std::span<const Case> cases, const std::vector<SelectedPort>& ports) {
  constexpr std::size_t kMostInGroup = 50;
  const bool are_in_python = std::ranges::all_of(
      ports, [](const SelectedPort& port) { return port.facts.file.is_python(); });
  const auto joins = [&](const Case& source) {
    const bool is_small = source.is_in(kRandomSuite) ||
                          (are_in_python && source.is_in("quick") && source.data_origin.empty());
    return is_small && source.kernel == cases.front().kernel;
  };
  cases = cases.first(std::min(cases.size(), kMostInGroup));
  return std::max<std::size_t>(std::find_if_not(cases.begin(), cases.end(), joins) - cases.begin(),
                               1);
}

void run_group(std::span<const Case> cases, const std::vector<SelectedPort>& ports,
               const HarnessOptions& options, const HarnessEvents& events,
               HarnessOutcome& outcome) {
  const Selection& selection = options.selection;
  std::deque<CaseRun> group;
  for (const Case& source : cases)
    group.emplace_back(source, options, events, outcome, any_takes_flags(ports));
  for (const SelectedPort& port : ports) {
    if (group.size() > 1 && !port.facts.obstacle) CaseRun::validate_together(group, port);
  }
  for (std::size_t n = 0; n < cases.size(); ++n) {
    for (const SelectedPort& port : ports) {
      if (takes_part(port) && runs_on(selection, cases[n], port.facts)) group[n].run_port(port);
    }
  }
}

// A mistake in a user's case should show at once, not after the cases before it have run.
void try_building(const std::vector<std::string>& named_cases) {
  for (const std::string& name : named_cases) {
    try {
      if (std::filesystem::is_regular_file(name)) build_case(find_case(name));
    } catch (const MissingData&) {
      // This is a verdict, given when the case's turn comes.
    }
  }
}

// Gives the base's run all that it shares with the new one.
void complete_base(const std::vector<SelectedPort>& ports, HarnessOutcome& outcome) {
  outcome.run.interleaving = unique_word();
  Run base = outcome.run;
  base.results = std::move(outcome.base.results);
  base.ports.clear();
  for (const SelectedPort& port : ports) {
    if (port.base) base.ports.push_back(*port.base);
  }
  outcome.base = std::move(base);
}

}  // namespace

Run start_run(std::uint64_t sample_seed) {
  Run run;
  timespec now{};
  std::timespec_get(&now, TIME_UTC);
  run.started = fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(now.tv_sec));
  run.started_microsecond = static_cast<int>(now.tv_nsec / 1000);
  run.commit = kRevision;
  run.compiler = __VERSION__;
  run.sample_seed = sample_seed;
  return run;
}

HarnessOutcome run_harness(const HarnessOptions& options, const HarnessEvents& events) {
  const Selection& selection = options.selection;
  HarnessOutcome outcome{start_run(options.judge.seed), {}, {}};
  Run& run = outcome.run;
  try_building(selection.cases);
  const std::vector<SelectedPort> ports = select_ports(selection);
  const std::vector<Case> cases = select_cases(selection, ports);
  for (const SelectedPort& port : ports) {
    run.ports.push_back(port.facts);
    if (const auto& obstacle = port.facts.obstacle; obstacle && !takes_part(port)) {
      events.on_note(fmt::format("{} is left out: {}", port.facts.name, obstacle->what()));
    }
  }
  run.machine = describe_machine(selection.machine_label, run.ports);

  for (std::span<const Case> left = cases; !left.empty();) {
    const std::size_t count = group_size(left, ports);
    run_group(left.first(count), ports, options, events, outcome);
    left = left.subspan(count);
  }

  for (const SelectedPort& port : ports) {
    const auto passed = [&](const Result& result) {
      return result.port == port.facts.name && result.verdict.status == Status::pass;
    };
    if (port.is_required && std::none_of(run.results.begin(), run.results.end(), passed)) {
      outcome.idle_required_ports.push_back(port.facts.name);
    }
  }
  if (!selection.base_ports.empty()) complete_base(ports, outcome);
  return outcome;
}

}  // namespace braggbench
