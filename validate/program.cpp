#include "validate/program.hpp"

#include <cstdio>
#include <deque>
#include <fstream>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "formats/text/text_table.hpp"
#include "support/input_error.hpp"
#include "validate/stored_outputs.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

constexpr int kDecliningStatus = 77;  // as for a test that Automake or Meson skips
constexpr std::string_view kTimeMark = "kernel_seconds=";

// What a program has printed.
struct Printout {
  explicit Printout(const fs::path& path) {
    constexpr std::size_t kLinesKept = 12;
    constexpr std::size_t kLongestLine = 300;
    std::ifstream log(path);
    for (std::string line; std::getline(log, line);) {
      line.erase(line.find_last_not_of(" \r") + 1);
      if (const std::size_t mark = line.find(kTimeMark); mark != std::string::npos) {
        stated_time = line.substr(mark + kTimeMark.size(), kLongestLine);
      } else if (!line.empty()) {
        last_lines.push_back(line.substr(0, kLongestLine));
        if (last_lines.size() > kLinesKept) last_lines.pop_front();
      }
    }
  }

  // The lines after the first go into the diagnosis.
  [[nodiscard]] std::string after(const std::string& reason) const {
    if (last_lines.empty()) return reason;
    const std::string first = fmt::format("{}, after: {}", reason, last_lines.back());
    return last_lines.size() == 1 ? first
                                  : fmt::format("{}\n{}", first, fmt::join(last_lines, "\n"));
  }

  std::deque<std::string> last_lines;
  std::optional<std::string> stated_time;
};

void fill(const GuardedOutput& output, const std::vector<double>& values) {
  const OutputLayout& layout = output.layout();
  if (values.size() > layout.count) reject("an output cannot have {} values", values.size());
  if (output.varies()) output.resize(values.size() * layout.element_bytes());
  if (layout.type == ElementType::float64) {
    std::ranges::copy(values, reinterpret_cast<double*>(output.data()));
    return;
  }
  std::ranges::transform(values, reinterpret_cast<std::uint32_t*>(output.data()), [](double value) {
    if (!(value >= 0 && value <= UINT32_MAX && value == std::rint(value)))
      reject("an output of uint32 cannot hold {}", value);
    return static_cast<std::uint32_t>(value);
  });
}

class ProgramRun {
 public:
  ProgramRun(const Target& target, const Problem& problem) : target_(target), problem_(problem) {
    const Command& command = target.port->file.command.value();
    if (!command.takes_flags()) {
      write_file(folder_.path() / "problem.h5", encode_problem(problem, {}));
      words_ = command.with_files(folder_.path() / "problem.h5", folder_.path() / output_name_);
      return;
    }
    if (target.flags == nullptr)
      throw PortError(Status::unsupported, "nanoBragg's flags cannot describe the case");
    for (const auto& [name, content] : target.flags->files)
      write_file(folder_.path() / name, content);
    words_ = command.with_flags(target.flags->words);
    output_name_ = target.flags->output_name;
  }

  ProgramSeconds run(double timeout_s) {
    ProgramSeconds seconds;
    try {
      seconds.process = run_child([&] { become_program(); }, timeout_s);
    } catch (const PortError& error) {
      const Printout printout(log_);
      const auto* ending = dynamic_cast<const ChildExit*>(&error);
      if (ending == nullptr || ending->exit_status != kDecliningStatus)
        throw PortError(error.status, printout.after(error.what()));
      throw PortError(Status::unsupported, printout.last_lines.empty()
                                               ? "the program declined"
                                               : printout.last_lines.back());
    }
    if (const std::optional<std::string> stated = Printout(log_).stated_time) {
      seconds.kernel = parse_number(*stated).value_or(0);
      if (!(*seconds.kernel > 0 && *seconds.kernel <= seconds.process)) {
        throw PortError(
            Status::fail,
            fmt::format("it states {}{}, which is no time within its process's {:.3g} s", kTimeMark,
                        *stated, seconds.process));
      }
    }
    return seconds;
  }

  // In a child, since a damaged file can crash the HDF5 library.
  void read_into(const GuardedOutputs& outputs, double timeout_s) const {
    const fs::path path = written_output();
    try {
      run_isolated(
          [&] {
            const StoredOutputs stored = read_outputs_for(problem_, path, {});
            for (std::size_t n = 0; n < outputs.size(); ++n) fill(outputs[n], stored.values[n]);
            outputs.back().was_float32() = stored.is_float32;
          },
          timeout_s);
    } catch (const InputError& error) {
      std::string reason = error.what();
      const std::string folder = folder_.path() / "";
      if (const std::size_t at = reason.find(folder); at != std::string::npos)
        reason.erase(at, folder.size());
      throw PortError(Status::fail, reason);
    }
  }

 private:
  // The words go to the program as they are; no shell sees them.
  [[noreturn]] void become_program() {
    const int log = creat(log_.c_str(), 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    pass_on(target_.device);
    std::vector<char*> arguments;
    arguments.reserve(words_.size() + 1);
    for (std::string& word : words_) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    // nanoBragg leaves files in its working folder.
    if (!target_.port->file.takes_flags() || chdir(folder_.path().c_str()) == 0)
      execv(arguments.front(), arguments.data());
    std::perror("cannot start the program");
    _exit(127);
  }

  // numpy.save, for one, adds an ending to the name.
  [[nodiscard]] fs::path written_output() const {
    fs::path plain = folder_.path() / output_name_;
    if (fs::exists(plain)) return plain;
    for (const fs::path& path : fs::directory_iterator(folder_.path())) {
      if (path.stem() == output_name_) return path;
    }
    throw PortError(Status::fail, Printout(log_).after("it wrote no " + output_name_));
  }

  const Target& target_;
  const Problem& problem_;
  TemporaryFolder folder_;
  fs::path log_ = folder_.path() / "printout";
  std::string output_name_ = "output";
  Command::Words words_;
};

}  // namespace

ProgramSeconds run_program(const Target& target, const Problem& problem,
                           const GuardedOutputs& outputs, double timeout_s) {
  ProgramRun program(target, problem);
  const ProgramSeconds seconds = program.run(timeout_s);
  program.read_into(outputs, timeout_s);
  return seconds;
}

Validation validate_program(const Target& target, ProblemFamily& family, double timeout_s) {
  Validation first;
  const std::uint32_t members = target.port->file.takes_flags() ? 1 : 2;
  for (std::uint32_t n = 0; n < members * family.judge().options().repeats; ++n) {
    const bool is_sibling = n % members == 1;
    Judge& judge = family.judge(is_sibling ? kAllParts : 0);
    Validation validation{{}, outputs_for(judge.problem()), &judge, {}};
    try {
      run_program(target, judge.problem(), validation.outputs, timeout_s);
      validation.verdict = judge(candidate_of(target, validation.outputs));
    } catch (const PortError& error) {
      validation = {verdict_of(error), {}, nullptr, {}};
    }
    if (validation.verdict.status != Status::pass) {
      if (is_sibling)
        validation.verdict.reason.insert(
            0, "on a sibling problem of the same sizes with other values, ");
      if (validation.verdict.status == Status::unsupported) validation.outputs.clear();
      return validation;
    }
    if (n == 0) first = std::move(validation);
  }
  return first;
}

}  // namespace braggbench
