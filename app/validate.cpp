#include <algorithm>

#include "app/harness_command.hpp"
#include "validate/cases.hpp"

namespace braggbench::app {
namespace {

// Of each kernel that a selected port has.
std::vector<std::string> random_case_names(const HarnessArguments& arguments) {
  const std::vector<SelectedPort> ports = select_ports(arguments.selection);
  std::vector<std::string> names;
  for (const Kernel& kernel : all_kernels()) {
    const auto has_kernel = [&](const SelectedPort& port) {
      const std::vector<VariantFacts>& variants = port.facts.variants;
      return variants.empty() ||
             std::any_of(variants.begin(), variants.end(), [&](const VariantFacts& variant) {
               return variant.kernel == kernel.name && port.includes(variant.name);
             });
    };
    if (!ports.empty() && std::none_of(ports.begin(), ports.end(), has_kernel)) continue;
    for (std::uint32_t number = 1; number <= arguments.random_count; ++number)
      names.push_back(random_case_name(kernel.name, arguments.random_seed, number));
  }
  return names;
}

}  // namespace

int validate(const HarnessArguments& arguments) {
  HarnessOptions options = harness_options(arguments);
  if (arguments.random_count > 0) {
    const std::vector<std::string> names = random_case_names(arguments);
    options.selection.cases.insert(options.selection.cases.end(), names.begin(), names.end());
  }
  return run_and_report(
      options, {arguments.json_file, arguments.junit_file, {}, {}, arguments.reproducer_folder});
}

}  // namespace braggbench::app
