// Which cases run on which ports.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "datasets/case_file.hpp"
#include "validate/port_probe.hpp"

namespace braggbench {

// As the command line gives it.
struct Selection {
  std::vector<std::string> suites;
  std::vector<std::string> cases;
  std::vector<std::string> kernels;
  std::vector<std::string> ports;
  std::vector<std::string> required_ports;
  std::vector<std::string> base_ports;  // earlier builds of those
  std::vector<std::string> revisions;   // [PORT=]REVISION
  std::vector<std::string> peers;       // NAME=PATH or gemmi; they join the other ports
  std::vector<std::string> precisions;  // [PORT=]CLASS, of programs
  bool has_default_ports = true;        // unless some are named
  DeviceChoice device;
  double timeout_s = 600;
  std::string machine_label;
};

struct SelectedPort {
  PortFacts facts;
  std::set<std::string> variants;  // those named; with an empty name for all of them
  bool is_named = false;           // a port that was not named is left out if it is unavailable
  bool is_required = false;
  std::optional<PortFacts> base = std::nullopt;  // the build to interleave it with

  [[nodiscard]] bool includes(const std::string& variant) const {
    return variants.contains("") || variants.contains(variant);
  }
};

// Throws a PortError if a required port or a base is unavailable.
std::vector<SelectedPort> select_ports(const Selection& selection);

std::vector<Case> select_cases(const Selection& selection, const std::vector<SelectedPort>& ports);

// Unless suites or cases are named, GPU ports take `quick` and `standard`, others `quick` and
// `cpu`. A case marked `gpu` is too large for other ports, and reaches them only by its name.
bool runs_on(const Selection& selection, const Case& source, const PortFacts& port);

}  // namespace braggbench
