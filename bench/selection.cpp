#include "bench/selection.hpp"

#include <algorithm>

#include "bench/programs.hpp"
#include "support/input_error.hpp"
#include "validate/cases.hpp"

namespace braggbench {
namespace {

bool contains(const std::vector<std::string>& list, const std::string& word) {
  return std::find(list.begin(), list.end(), word) != list.end();
}

class PortList {
 public:
  explicit PortList(const Selection& selection) : selection_(selection) {}

  SelectedPort& entry_for(const PortFile& file) {
    for (SelectedPort& port : ports_) {
      if (port.facts.file.path == file.path && port.facts.file.command == file.command &&
          (!file.path.empty() || port.facts.name == file.name)) {
        return port;
      }
    }
    PortFacts facts = facts_of(file);
    for (const SelectedPort& port : ports_) {
      if (port.facts.name == facts.name && (file.command || port.facts.file.command)) {
        reject(
            "two ports are named {}; give a program a name of its own, as in NAME=exec:COMMAND or "
            "--peer NAME=PATH",
            facts.name);
      }
      if (port.facts.name == facts.name) {
        reject(
            "{} and {} are both ports named {}; results could not tell them apart. To compare two "
            "builds, give one to `bench` as --base",
            port.facts.file.path.string(), file.path.string(), facts.name);
      }
    }
    return ports_.emplace_back(SelectedPort{std::move(facts), {}});
  }

  void add_named(const PortRequest& request) {
    const std::vector<PortFile> files = request.files();
    if (files.empty()) entry_for_absent(request).variants.insert(request.variant);
    for (const PortFile& file : files) add_named(file, request.variant);
  }

  void add_named(const PortFile& file, const std::string& variant) {
    SelectedPort& port = entry_for(file);
    require_variant(port.facts, variant);
    port.is_named = true;
    port.variants.insert(variant);
  }

  // A required port joins the selection if it is not in it.
  void add_required(const PortRequest& request) {
    const auto refuse = [&](std::string_view why) {
      throw PortError(Status::unavailable,
                      fmt::format("the required port {} is unavailable: {}", request.port, why));
    };
    std::vector<PortFile> files = request.files();
    for (const SelectedPort& port : ports_) {
      if (port.facts.name == request.port &&
          (!port.facts.file.path.empty() || port.facts.file.command))
        files = {port.facts.file};
    }
    if (files.empty()) refuse("no such library was found");
    for (const PortFile& file : files) {
      SelectedPort& port = entry_for(file);
      const std::optional<PortError>& obstacle = port.facts.obstacle;
      if (obstacle && obstacle->status == Status::unavailable) refuse(obstacle->what());
      require_variant(port.facts, request.variant);
      if (port.variants.empty() || !request.variant.empty()) port.variants.insert(request.variant);
      port.is_required = true;
    }
  }

  // Both builds are then required, since a comparison of nothing must not succeed.
  void add_base(const PortRequest& request) {
    if (!request.variant.empty()) reject("--base {}: choose the variant with --port", request.port);
    const std::vector<PortFile> files = request.files();
    if (files.empty()) reject("--base {}: there is no such port", request.port);
    for (PortFile file : files) {
      name_after_only_counterpart(file);
      PortFacts base = facts_of(file);
      if (!file.is_library()) base.name = file.name;
      if (base.obstacle) {
        throw PortError(base.obstacle->status,
                        fmt::format("--base {}: {}", request.port, base.obstacle->what()));
      }
      const auto is_its_build = [&](const SelectedPort& port) {
        return port.facts.name == base.name;
      };
      const auto port = std::find_if(ports_.begin(), ports_.end(), is_its_build);
      if (port == ports_.end())
        reject("--base {} is a build of {}, and no --port has that name", request.port, base.name);
      if (port->base) reject("--base: {} has two", base.name);
      port->base = std::move(base);
      port->is_required = true;
    }
  }

  // Without a port's name, it is that of every port that is not part of this installation.
  void set_revision(const std::string& text) {
    const std::size_t sign = text.find('=');
    const std::string name = sign == std::string::npos ? "" : text.substr(0, sign);
    const std::string revision = text.substr(sign + 1);
    if (revision.empty()) reject("--revision: the revision is empty");
    const std::vector<PortFile> own = own_ports();
    bool has_fitted = false;
    for (SelectedPort& port : ports_) {
      const auto is_its_file = [&](const PortFile& file) {
        return file.path == port.facts.file.path;
      };
      const bool is_outside =
          port.facts.file.command ||
          (!port.facts.file.path.empty() && std::none_of(own.begin(), own.end(), is_its_file));
      if (name.empty() ? !is_outside : port.facts.name != name) continue;
      port.facts.revision = revision;
      has_fitted = true;
    }
    if (has_fitted) return;
    if (name.empty()) reject("--revision {}: no selected port is from outside braggbench", text);
    reject("--revision {}: no selected port is named {}", text, name);
  }

  std::vector<SelectedPort> take() { return std::move(ports_); }

 private:
  [[nodiscard]] PortFacts facts_of(const PortFile& file) const {
    PortFacts facts = probe_port(file, selection_.device, selection_.timeout_s);
    if (file.command) facts.variants = program_variants(file, selection_);
    return facts;
  }

  // A program or a Python file is named after its file, and an earlier one may have another name.
  void name_after_only_counterpart(PortFile& base) const {
    const auto is_alike = [&](const SelectedPort& port) {
      const PortFile& file = port.facts.file;
      return !file.is_library() && !base.is_library() && file.is_python() == base.is_python();
    };
    if (std::ranges::count_if(ports_, is_alike) == 1)
      base.name = std::ranges::find_if(ports_, is_alike)->facts.name;
  }

  SelectedPort& entry_for_absent(const PortRequest& request) {
    const std::string why = request.explain_absence();
    for (SelectedPort& port : ports_) {
      if (port.facts.name == request.port) return port;
    }
    SelectedPort& absent = ports_.emplace_back(SelectedPort{{}, {}, true});
    absent.facts.name = request.port;
    absent.facts.is_gpu = contains(native_ports(/*on_gpu=*/true), request.port);
    absent.facts.obstacle = PortError(Status::unavailable, why);
    return absent;
  }

  static void require_variant(const PortFacts& port, const std::string& name) {
    std::vector<std::string> names;
    names.reserve(port.variants.size());
    for (const VariantFacts& variant : port.variants) names.push_back(variant.name);
    if (!name.empty() && !names.empty() && !contains(names, name)) {
      reject("--port: {} has no variant '{}'{}", port.name, name, suggestion(name, names));
    }
  }

  const Selection& selection_;
  std::vector<SelectedPort> ports_;
};

}  // namespace

std::vector<SelectedPort> select_ports(const Selection& selection) {
  PortList list(selection);
  if (selection.ports.empty() && selection.has_default_ports) {
    for (const PortFile& file : installed_ports()) list.entry_for(file).variants.insert("");
  }
  for (const std::string& request : selection.ports) list.add_named(PortRequest(request));
  for (const PortFile& program : peer_programs(selection)) list.add_named(program, "");
  if (contains(selection.peers, "gemmi")) list.add_required(PortRequest("gemmi"));
  for (const std::string& request : selection.required_ports)
    list.add_required(PortRequest(request));
  for (const std::string& request : selection.base_ports) list.add_base(PortRequest(request));
  for (const std::string& revision : selection.revisions) list.set_revision(revision);
  std::vector<SelectedPort> ports = list.take();
  require_used_precisions(selection, ports);
  if (selection.ports.empty() && !selection.base_ports.empty())
    std::erase_if(ports, [](const SelectedPort& port) { return !port.is_required; });
  return ports;
}

std::vector<Case> select_cases(const Selection& selection, const std::vector<SelectedPort>& ports) {
  const std::vector<std::string> known_suites{"quick", "standard", "cpu", "real"};
  for (const std::string& kernel : selection.kernels) kernel_named(kernel);
  const bool by_default = selection.suites.empty() && selection.cases.empty();
  const std::vector<std::string> suites =
      by_default ? std::vector<std::string>{"quick", "standard", "cpu"} : selection.suites;

  std::vector<Case> cases;
  const auto add = [&](const Case& source) {
    if (!selection.kernels.empty() && !contains(selection.kernels, source.kernel)) return;
    for (const Case& earlier : cases) {
      if (earlier.name != source.name) continue;
      if (identity_of(earlier.file.path()) == identity_of(source.file.path())) return;
      reject("{} and {} are both named {}; give one another `name`", earlier.file.path().string(),
             source.file.path().string(), source.name);
    }
    cases.push_back(source);
  };
  for (const std::string& suite : suites) {
    if (!contains(known_suites, suite))
      reject("--suite: there is no suite '{}'{}", suite, suggestion(suite, known_suites));
    for (const Case& source : built_in_cases()) {
      const auto wants = [&](const SelectedPort& port) {
        return runs_on(selection, source, port.facts);
      };
      if (source.is_in(suite) && std::any_of(ports.begin(), ports.end(), wants)) add(source);
    }
  }
  for (const std::string& name : selection.cases) add(find_case(name));
  return cases;
}

bool runs_on(const Selection& selection, const Case& source, const PortFacts& port) {
  if (source.is_in("gpu") && !port.is_gpu && !selection.suites.empty())
    return contains(selection.cases, source.name);
  if (!selection.suites.empty() || !selection.cases.empty()) return true;
  return source.is_in("quick") || source.is_in(port.is_gpu ? "standard" : "cpu");
}

}  // namespace braggbench
