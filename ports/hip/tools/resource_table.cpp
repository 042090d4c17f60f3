// resource-table REMARKS...: what each kernel takes of an AMD card, as tab-separated columns, from
// the output of Clang's -Rpass-analysis=kernel-resource-usage.
#include <array>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <utility>

#include "ports/common/gpu/function_name.hpp"

namespace {

// Our heading, and the compiler's label.
constexpr std::array<std::pair<const char*, const char*>, 8> kColumns{
    {{"vector_registers", "VGPRs"},
     {"accumulation_registers", "AGPRs"},
     {"scalar_registers", "SGPRs"},
     {"vector_spills", "VGPRs Spill"},
     {"scalar_spills", "SGPRs Spill"},
     {"local_bytes", "ScratchSize [bytes/lane]"},
     {"shared_bytes", "LDS Size [bytes/block]"},
     {"waves_per_simd", "Occupancy [waves/SIMD]"}}};

using Figures = std::map<std::string, std::string>;

// A line is "PLACE: remark: LABEL: VALUE [FLAG]", and a function's name comes before its figures.
void read_remarks(std::istream& remarks, std::map<std::string, Figures>& functions) {
  const std::string marker = "remark: ";
  Figures* current = nullptr;
  for (std::string line; std::getline(remarks, line);) {
    const std::size_t colon = line.rfind(": ");
    if (line.find(marker) == std::string::npos) continue;
    const std::size_t start = line.find_first_not_of(' ', line.find(marker) + marker.size());
    const std::string label = line.substr(start, colon - start);
    const std::string value = line.substr(colon + 2, line.find(' ', colon + 2) - colon - 2);
    if (label == "Function Name") {
      current = &functions[braggbench::ports::gpu::short_function_name(value)];
    } else if (current != nullptr) {
      (*current)[label == "TotalSGPRs" ? "SGPRs" : label] = value;
    }
  }
}

}  // namespace

int main(int count, char** arguments) {
  std::map<std::string, Figures> functions;
  for (int n = 1; n < count; ++n) {
    std::ifstream remarks(arguments[n]);
    read_remarks(remarks, functions);
  }
  if (functions.empty()) {
    std::cerr << "The compiler made no remarks on its kernels' resources\n";
    return 1;
  }
  std::cout << "function";
  for (const auto& [heading, label] : kColumns) std::cout << '\t' << heading;
  for (auto& [name, figures] : functions) {
    std::cout << '\n' << name;
    for (const auto& [heading, label] : kColumns) std::cout << '\t' << figures[label];
  }
  std::cout << '\n';
}
