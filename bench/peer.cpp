#include "bench/peer.hpp"

#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

#include "datasets/case_recipe.hpp"
#include "experiment/nanobragg/float_image.hpp"
#include "experiment/structure/hkl.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kImageName = "floatimage.bin";
constexpr const char* kAmplitudesName = "amplitudes.hkl";
constexpr const char* kDumpName = "Fdump.bin";
constexpr const char* kLogName = "output.log";

bool needs_more_than_flags(const Recipe& recipe) {
  return !recipe.panels.empty() || !recipe.sources.empty() || !recipe.mosaic_matrices.empty() ||
         recipe.reciprocal_rows_per_A || recipe.mask || !recipe.background.empty() ||
         recipe.structure || recipe.spot_scale != 1 || recipe.gauss_argchk ||
         (recipe.amplitudes && recipe.amplitudes->per_wavelength);
}

// The words go to the program as they are; no shell sees them.
[[noreturn]] void become(std::vector<std::string> words, const fs::path& folder, int threads) {
  const int log = chdir(folder.c_str()) == 0 ? creat(kLogName, 0600) : -1;
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  if (threads > 0) setenv("OMP_NUM_THREADS", std::to_string(threads).c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  if (log >= 0) execv(arguments.front(), arguments.data());
  std::perror("cannot start the program");
  _exit(127);
}

std::string last_line_of(const fs::path& path) {
  std::string text = fs::exists(path) ? read_file(path).content : "";
  text.erase(text.find_last_not_of(" \r\n") + 1);
  return text.substr(text.find_last_of('\n') + 1, 200);
}

}  // namespace

Peer parse_peer(const std::string& text, Precision precision) {
  constexpr std::string_view kPrefix = "nanobragg=";
  if (!text.starts_with(kPrefix)) reject("--peer needs nanobragg=PATH or gemmi, not '{}'", text);
  const fs::path program = text.substr(kPrefix.size());
  if (!fs::is_regular_file(program) || access(program.c_str(), X_OK) != 0) {
    reject("--peer: '{}' is not a program that can be run", program.string());
  }
  return {"nanobragg", fs::absolute(program), precision};
}

CaseOnDisk::CaseOnDisk(const Case& source, const Problem& problem)
    : problem_(problem.kernel() == Simulation::kKernel ? &problem.as<Simulation>() : nullptr) {
  if (problem_ == nullptr) throw PortError(Status::unsupported, "the peer has no such kernel");
  const Recipe recipe = read_recipe(source);
  if (needs_more_than_flags(recipe))
    throw PortError(Status::unsupported, "nanoBragg's flags cannot describe the case");

  const InputContext context;
  for (const std::string& word : recipe.flags.words) flags_.push_back(context.resolve(word));
  // As plain text, whether the table came from a seed, an MTZ file or untidy text.
  if (recipe.amplitudes || !recipe.flags.crystal.hkl_file.empty()) {
    write_file(folder_.path() / kAmplitudesName, encode_hkl(problem_->crystal.tables.front()));
    flags_.insert(flags_.end(), {"-hkl", kAmplitudesName, "-dump", kDumpName});
  }
  flags_.insert(flags_.end(), {"-floatfile", kImageName, "-intfile", "intimage.img", "-nonoise",
                               "-nopgm", "-noprogress"});
}

double CaseOnDisk::run(const Command& command, double timeout_s) const {
  for (const char* leftover : {kImageName, kDumpName}) fs::remove(folder_.path() / leftover);
  std::vector<std::string> words = command.words;
  words.insert(words.end(), flags_.begin(), flags_.end());
  try {
    return run_child([&] { become(words, folder_.path(), command.threads); }, timeout_s);
  } catch (const PortError& error) {
    const std::string said = last_line_of(folder_.path() / kLogName);
    throw PortError(error.status,
                    said.empty() ? error.what() : fmt::format("{}, after: {}", error.what(), said));
  }
}

Verdict CaseOnDisk::judge_image(Precision precision, Judge& judge) const {
  const fs::path path = folder_.path() / kImageName;
  const OutputLayout layout = problem_->outputs().front();
  if (!fs::is_regular_file(path) || fs::file_size(path) != layout.count * sizeof(float)) {
    return {Status::fail, fmt::format("it wrote no float image of {} pixels", layout.count), {}};
  }
  const StoredImage image = read_stored_image(path, problem_->detector);
  return judge({{{layout, image.values.data()}}, precision, image.is_float32, witnesses_for({})});
}

void CaseOnDisk::measure(const Command& command, Judge& judge, const TimingOptions& options,
                         double timeout_s, Result& result) const {
  std::vector<double> seconds;
  Verdict verdict;
  try {
    for (int sample = 0; sample <= options.least_samples && verdict.status == Status::pass;
         ++sample) {
      const double taken = run(command, timeout_s);
      if (sample > 0) seconds.push_back(taken);
      verdict = judge_image(command.precision, judge);
    }
  } catch (const PortError& error) {
    verdict = verdict_of(error);
  }
  // A port keeps the verdict on its own output, which was not rounded to float32.
  if (verdict.status != Status::pass || result.verdict.checked == 0) result.verdict = verdict;
  if (verdict.status == Status::pass) {
    result.timing.process_seconds = seconds;
  } else {
    result.timing = {};
    result.limit.reset();  // it is a share of the kernel time
  }
}

}  // namespace braggbench
