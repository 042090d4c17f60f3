#include "runtime/working_port.hpp"

#include <vector>

#include "runtime/status.hpp"
#include "support/input_error.hpp"

namespace braggbench {

std::vector<PortFile> candidate_ports(const std::string& request) {
  if (!request.empty()) return PortRequest(request).files();
  std::vector<PortFile> files;
  for (const OwnPort& own : kOwnPorts) {
    if (!own.is_native) continue;
    for (const PortFile& file : PortRequest(own.name).files()) files.push_back(file);
  }
  files.push_back({"reference", {}});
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
      require(kernel);
      session_ = std::make_unique<PortSession>(library_->table(), device);
      return;
    } catch (const PortError& error) {
      if (error.status != Status::unavailable) throw;
      obstacle = error.what();
    }
  }
  throw PortError(Status::unavailable,
                  fmt::format("the port {} is unavailable: {}",
                              request.empty() ? files.back().name : wanted.port, obstacle));
}

void WorkingPort::require(std::string_view kernel) const {
  if (variant_for(kernel) == nullptr)
    throw PortError(Status::unavailable, fmt::format("it has no {} kernel", kernel));
  if (variant_name_.empty() || library_->find(kernel, variant_name_) != nullptr) return;
  std::vector<std::string> names;
  for (const bb_variant& variant : library_->variants()) {
    if (variant.kernel == kernel) names.emplace_back(variant.name);
  }
  reject("--port: {} has no variant '{}' of {}{}", library_->table().name, variant_name_, kernel,
         suggestion(variant_name_, names));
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

const bb_variant* WorkingPort::unless_named(std::string_view kernel,
                                            std::string_view variant) const {
  return library_->find(kernel, variant_name_) == nullptr ? library_->find(kernel, variant)
                                                          : nullptr;
}

std::string WorkingPort::name_for(std::string_view kernel) const {
  return fmt::format("{}:{}", library_->table().name, variant_for(kernel)->name);
}

}  // namespace braggbench
