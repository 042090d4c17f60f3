#include "runtime/port_library.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>

#include <dlfcn.h>

#include "runtime/built_in_ports.hpp"
#include "runtime/status.hpp"
#include "support/file_guard.hpp"
#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

std::map<std::string, const bb_port* (*)()>& built_in_ports() {
  static std::map<std::string, const bb_port* (*)()> ports{{"gemmi", gemmi_port},
                                                           {"reference", reference_port}};
  return ports;
}

std::vector<fs::path> port_folders() {
  const char* search_path = std::getenv("BRAGGBENCH_PORT_PATH");
  std::istringstream listed(search_path == nullptr ? "" : search_path);
  std::vector<fs::path> folders;
  for (std::string folder; std::getline(listed, folder, ':');) folders.emplace_back(folder);
  folders.push_back(installation_root() / "lib/braggbench");
  folders.push_back(program_path().parent_path());
  return folders;
}

bool is_path(const std::string& text) {
  return text.find('/') != std::string::npos || text.ends_with(".so") || text.ends_with(".py");
}

// A struct from an older port is shorter, and the rest stays zero.
template <class Struct>
Struct widened(const Struct* theirs) {
  Struct ours{};
  std::memcpy(&ours, theirs, std::min<std::size_t>(theirs->struct_size, sizeof ours));
  return ours;
}

const bb_port* open_library(const fs::path& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    const std::string error = dlerror();
    // The loader names first the file at fault: the port itself, or a library that it needs.
    if (error.starts_with(path.string()))
      reject("{} is not a port: {}", path.string(), error.substr(path.string().size() + 2));
    throw PortError(Status::unavailable, error);
  }
  const auto get_port = reinterpret_cast<decltype(&bb_get_port)>(dlsym(library, "bb_get_port"));
  const bb_port* port = get_port == nullptr ? nullptr : get_port();
  if (port == nullptr)
    reject("{} is not a port: it has no bb_get_port that gives a table", path.string());
  return port;
}

const bb_port* table_in(const PortFile& file) {
  if (!file.is_library()) {
    reject("{} is a {}, which only `validate`, `bench` and `run` take as a port", file.name,
           file.command ? "program" : "Python file");
  }
  return file.path.empty() ? built_in_ports().at(file.name)() : open_library(file.path);
}

std::vector<PortFile> ports_in(const std::vector<fs::path>& folders) {
  constexpr std::string_view kPrefix = "braggbench-port-";
  std::map<std::string, fs::path> found;
  for (const fs::path& folder : folders) {
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
      const std::string stem = entry.path().stem();
      if (entry.path().extension() == ".so" && stem.starts_with(kPrefix)) {
        found.emplace(stem.substr(kPrefix.size()), fs::absolute(entry.path()));
      }
    }
  }
  for (const auto& [name, path] : found) note_program_file(path);
  std::vector<PortFile> ports;
  ports.reserve(found.size());
  for (const auto& [name, path] : found) ports.push_back({name, path});
  return ports;
}

}  // namespace

std::vector<PortFile> installed_ports() { return ports_in(port_folders()); }

std::vector<PortFile> own_ports() {
  std::vector<PortFile> ports = ports_in({installation_root() / "lib/braggbench"});
  std::erase_if(ports, [](const PortFile& file) { return own_port_named(file.name) == nullptr; });
  return ports;
}

std::string fastest_cpu_port() {
  for (const std::string& name : native_ports(/*on_gpu=*/false)) {
    if (!PortRequest(name).files().empty()) return name;
  }
  return "reference";
}

void add_built_in_port(const std::string& name, const bb_port* (*table)()) {
  built_in_ports()[name] = table;
}

PortRequest::PortRequest(const std::string& text) : port(text) {
  constexpr std::string_view kProgram = "exec:";
  const std::size_t start = text.starts_with(kProgram) ? 0 : text.find('=') + 1;
  if (std::string_view(text).substr(start).starts_with(kProgram)) {
    command = Command::parse(text.substr(start + kProgram.size()));
    port = start > 1 ? text.substr(0, start - 1) : command->name();
    return;
  }
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos && !is_path(text.substr(colon))) {
    port = text.substr(0, colon);
    variant = text.substr(colon + 1);
  }
}

std::vector<PortFile> PortRequest::files() const {
  if (command) return {{port, {}, command}};
  if (built_in_ports().contains(port)) return {{port, {}}};
  if (is_path(port)) {
    if (!fs::is_regular_file(port)) return {};
    note_program_file(port);
    return {{fs::path(port).stem(), fs::absolute(port).lexically_normal()}};
  }
  std::vector<PortFile> files = installed_ports();
  const auto exact = std::find_if(files.begin(), files.end(),
                                  [&](const PortFile& file) { return file.name == port; });
  if (exact != files.end()) return {*exact};
  std::erase_if(files, [&](const PortFile& file) {
    const OwnPort* own = own_port_named(file.name);
    return own != nullptr ? port != own->family : !file.name.starts_with(port + "-");
  });
  return files;
}

std::string PortRequest::explain_absence() const {
  if (is_path(port)) reject("--port {}: there is no such file", port);
  std::vector<std::string> names;
  for (const OwnPort& own : kOwnPorts) {
    names.emplace_back(own.family);
    if (port == own.name || port == own.family) return "it is not part of this build";
  }
  for (const auto& [name, table] : built_in_ports()) names.push_back(name);
  for (const PortFile& file : installed_ports()) names.push_back(file.name);
  reject("--port: there is no port named '{}'{}", port, suggestion(port, names));
}

PortLibrary::PortLibrary(const PortFile& file) : PortLibrary(table_in(file), file.path) {}

PortLibrary::PortLibrary(const bb_port* port, const std::string& name) {
  if (port->interface_version != BB_INTERFACE_VERSION) {
    reject("{} was built for port interface {}, but this program has interface {}", name,
           port->interface_version, int{BB_INTERFACE_VERSION});
  }
  table_ = widened(port);
  if (table_.name == nullptr || table_.variants == nullptr || table_.variant_count == 0) {
    reject("{} is not a port: its table lacks a size, a name or variants", name);
  }
  const bool any_buffers = table_.create_buffer != nullptr;
  if (any_buffers != (table_.write_buffer != nullptr) ||
      any_buffers != (table_.read_buffer != nullptr) ||
      any_buffers != (table_.destroy_buffer != nullptr)) {
    reject("{} must offer all four buffer functions or none", name);
  }
  const bool any_readers = table_.create_reader != nullptr;
  if (any_readers != (table_.read_with != nullptr) ||
      any_readers != (table_.destroy_reader != nullptr)) {
    reject("{} must offer all three reader functions or none", name);
  }
  for (std::uint32_t n = 0; n < table_.variant_count; ++n) {
    const bb_variant variant =
        table_.variants[n] == nullptr ? bb_variant{} : widened(table_.variants[n]);
    if (variant.kernel == nullptr || variant.name == nullptr || variant.upload == nullptr ||
        variant.run == nullptr || variant.download == nullptr || variant.release == nullptr ||
        variant.precision > BB_FP32) {
      reject("{}: variant {} lacks a size, a name, a precision class or one of its four functions",
             name, n);
    }
    if (find(variant.kernel, variant.name) != nullptr) {
      reject("{} lists {} twice for {}", name, variant.name, variant.kernel);
    }
    variants_.push_back(variant);
  }
}

const bb_variant* PortLibrary::find(std::string_view kernel, std::string_view variant) const {
  const auto found =
      std::find_if(variants_.begin(), variants_.end(), [&](const bb_variant& candidate) {
        return candidate.kernel == kernel && candidate.name == variant;
      });
  return found == variants_.end() ? nullptr : &*found;
}

}  // namespace braggbench
