#include "tests/helpers/problems.hpp"

#include <cstring>

#include "experiment/nanobragg/materials.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {

Exposure exposure_from(std::string_view flags, std::string_view layers) {
  Recipe recipe;
  parse_flags(split_on_blanks(flags), {}, recipe.flags);
  for (const std::string& layer : split_on_blanks(layers)) {
    recipe.background.push_back(parse_layer(layer));
  }
  InputContext context;
  return build_exposure(recipe, context);
}

std::vector<double> values_of(const OutputView& output) {
  std::vector<double> values(output.layout.count);
  for (std::size_t element = 0; element < values.size(); ++element)
    values[element] = output[element];
  return values;
}

std::vector<double> download(const PortJob& job, std::uint32_t output, const OutputLayout& layout) {
  std::vector<std::byte> bytes(layout.size_bytes());
  job.download(output, bytes);
  return values_of({layout, bytes.data()});
}

Candidate witnessed_by(const std::vector<double>& answer, Candidate candidate) {
  const auto copy = [&answer](const Problem& /*problem*/, const GuardedOutputs& outputs) {
    std::memcpy(outputs.front().data(), answer.data(), outputs.front().size_bytes());
  };
  const Witness witness{fmt::format("{}", static_cast<const void*>(&answer)), copy};
  candidate.witnesses = [witness](double /*terms*/) { return std::vector{witness}; };
  return candidate;
}

std::vector<double> solve(const WorkingPort& port, const Problem& problem) {
  const PortJob job(port.session(), *port.variant_for(problem.kernel()), problem.c_struct());
  job.run();
  return download(job, 0, problem.outputs().front());
}

}  // namespace braggbench::test
