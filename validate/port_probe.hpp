// What a port offers, learnt in a child process so that the caller never loads it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/port_library.hpp"
#include "runtime/port_session.hpp"
#include "runtime/status.hpp"

namespace braggbench {

struct VariantFacts {
  std::string kernel;
  std::string name;
  Precision precision = Precision::fp64;
};

struct PortFacts {
  PortFile file;
  std::string name;
  bool is_gpu = false;
  std::string revision;
  std::string compiler;
  std::string flags;
  std::string library_hash;
  std::uint64_t source_lines = 0;
  std::vector<VariantFacts> variants;
  DeviceFacts device;
  // Why it cannot be used: it is unavailable, or it crashed or hung on being loaded or opened.
  std::optional<PortError> obstacle;
};

// What the table itself states, without its variants.
PortFacts facts_in(const bb_port& table);

// In a child process. The file is a library or Python.
PortLibrary load_port(const PortFile& file, DeviceChoice choice);

// A program states nothing, and so has no variants yet.
PortFacts probe_port(const PortFile& file, DeviceChoice choice, double timeout_s);

}  // namespace braggbench
