// Finding and loading ports.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/port.h"
#include "runtime/command.hpp"
#include "runtime/own_ports.hpp"

namespace braggbench {

struct PortFile {
  std::string name;
  std::filesystem::path path;        // empty for a port that is built in, and for a program
  std::optional<Command> command{};  // of a program

  [[nodiscard]] bool is_python() const { return path.extension() == ".py"; }
  [[nodiscard]] bool is_library() const { return !command && !is_python(); }
  [[nodiscard]] bool takes_flags() const { return command && command->takes_flags(); }
};

// Files named braggbench-port-NAME.so on BRAGGBENCH_PORT_PATH, in the installation and beside the
// program. The first of a name hides the others.
std::vector<PortFile> installed_ports();

// Those of this installation alone, which no search path hides.
std::vector<PortFile> own_ports();
// Of those that are installed, or else the reference.
std::string fastest_cpu_port();

// For a port that is part of the program, beside "reference" and "gemmi". It runs only when named.
void add_built_in_port(const std::string& name, const bb_port* (*table)());

// NAME_OR_PATH[:VARIANT], or [NAME=]exec:COMMAND
struct PortRequest {
  explicit PortRequest(const std::string& text);

  // A built-in port, a path, the port of that name, or all those named NAME-...; none if it is
  // missing.
  [[nodiscard]] std::vector<PortFile> files() const;
  // Refuses a missing port, unless it is one of ours that was not built. Then it says so.
  [[nodiscard]] std::string explain_absence() const;

  std::string port;
  std::string variant;  // empty if none was named
  std::optional<Command> command;
};

// A port's tables, widened to this release's structs. The library stays loaded for good.
class PortLibrary {
 public:
  // Throws an InputError for what is no port, and a PortError if a library it needs is missing.
  explicit PortLibrary(const PortFile& file);
  // `name` is for messages.
  PortLibrary(const bb_port* port, const std::string& name);

  [[nodiscard]] const bb_port& table() const { return table_; }
  [[nodiscard]] const std::vector<bb_variant>& variants() const { return variants_; }
  // Null if there is none.
  [[nodiscard]] const bb_variant* find(std::string_view kernel, std::string_view variant) const;

 private:
  bb_port table_{};
  std::vector<bb_variant> variants_;
};

}  // namespace braggbench
