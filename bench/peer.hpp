// Runs programs that take nanoBragg's flags on a case: whole process against whole process.
#pragma once

#include <string>
#include <vector>

#include "bench/timing.hpp"
#include "datasets/case_file.hpp"
#include "model/simulation.hpp"
#include "support/files.hpp"

namespace braggbench {

struct Peer {
  std::string name;
  std::filesystem::path program;
  Precision precision = Precision::mixed;
};

// From the command line's nanobragg=PATH.
Peer parse_peer(const std::string& text, Precision precision);

struct Command {
  std::vector<std::string> words;  // the program, and what comes before nanoBragg's flags
  Precision precision;
  int threads;  // for OMP_NUM_THREADS; 0 leaves it alone
};

// A case as flags and files in a temporary folder.
class CaseOnDisk {
 public:
  // Throws a PortError (unsupported) if nanoBragg's flags cannot say what the case does.
  CaseOnDisk(const Case& source, const Problem& problem);

  // Runs the command once to warm up and then to time it, and judges every image that it writes.
  // Sets the result's verdict and, if that is a pass, its `process_seconds`.
  void measure(const Command& command, Judge& judge, const TimingOptions& options, double timeout_s,
               Result& result) const;

 private:
  double run(const Command& command, double timeout_s) const;
  Verdict judge_image(Precision precision, Judge& judge) const;

  const Simulation* problem_;
  TemporaryFolder folder_;
  std::vector<std::string> flags_;
};

}  // namespace braggbench
