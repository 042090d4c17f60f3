#include "runtime/working_port.hpp"

#include <algorithm>
#include <vector>

#include "support/input_error.hpp"
#include "runtime/status.hpp"

namespace braggbench {
namespace {

void require_variant(const PortLibrary& library, std::string_view kernel, const std::string& name) {
  if (name.empty() || library.find(kernel, name) != nullptr) return;
  std::vector<std::string> names;
  for (const bb_variant& variant : library.variants()) {
    if (variant.kernel == kernel) names.emplace_back(variant.name);
  }
  reject("--port: {} has no variant '{}' of {}{}", library.table().name, name, kernel,
         suggestion(name, names));
}

}  // namespace

std::vector<PortFile> candidate_ports(const std::string& request) {
  if (!request.empty()) return PortRequest(request).files();
  std::vector<PortFile> files;
  for (const char* name : {"cuda", "hip", "openmp", "reference"}) {
    for (const PortFile& file : PortRequest(name).files()) files.push_back(file);
  }
  return files;
}

WorkingPort::WorkingPort(const std::string& request, std::string_view kernel, DeviceChoice device) {
  const PortRequest wanted(request);
  variant_name_ = wanted.variant;
  const std::vector<PortFile> files = candidate_ports(request);
  std::string obstacle = files.empty() ? wanted.explain_absence() : "";
  for (const PortFile& file : files) {
    try {
      library_ = std::make_unique<PortLibrary>(file);
      if (variant_for(kernel) == nullptr)
        throw PortError(Status::unavailable, fmt::format("it has no {} kernel", kernel));
      require_variant(*library_, kernel, variant_name_);
      session_ = std::make_unique<PortSession>(library_->table(), device);
      return;
    } catch (const PortError& error) {
      if (error.status != Status::unavailable) throw;
      obstacle = error.what();
    }
  }
  throw PortError(Status::unavailable,
                  fmt::format("the port {} is unavailable: {}", wanted.port, obstacle));
}

const bb_variant* WorkingPort::variant_for(std::string_view kernel) const {
  if (const bb_variant* named = library_->find(kernel, variant_name_)) return named;
  if (const bb_variant* tuned = library_->find(kernel, "tuned")) return tuned;
  const bb_variant* best = nullptr;
  for (const bb_variant& variant : library_->variants()) {
    if (variant.kernel == kernel && (best == nullptr || variant.precision < best->precision))
      best = &variant;
  }
  return best;
}

std::string WorkingPort::name_for(std::string_view kernel) const {
  return fmt::format("{}:{}", library_->table().name, variant_for(kernel)->name);
}

}  // namespace braggbench
