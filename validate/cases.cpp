#include "validate/cases.hpp"

#include "kernels/common/frame_case.hpp"
#include "support/input_error.hpp"
#include "datasets/map_case.hpp"
#include "model/background.hpp"
#include "model/direct_sum.hpp"
#include "model/noise.hpp"
#include "model/simulation.hpp"
#include "reference/background.hpp"
#include "reference/direct_sum.hpp"
#include "reference/noise.hpp"
#include "reference/simulation.hpp"
#include "kernels/common/isolated_sum.hpp"
#include "validate/frame_oracles.hpp"
#include "kernels/simulation/landmarks.hpp"
#include "validate/least_work.hpp"
#include "validate/map_oracles.hpp"

namespace braggbench {
namespace {

auto pixel_namer(const bb_detector& detector) {
  return [&detector](std::uint64_t element) {
    const reference::Pixel pixel = reference::locate(detector, element);
    std::string place = fmt::format("pixel ({}, {})", pixel.fast, pixel.slow);
    if (detector.panel_count == 1) return place;
    return fmt::format("{} of panel {}", place, pixel.panel - detector.panels);
  };
}

std::vector<Oracle> simulation_oracles(const Problem& problem) {
  const bb_simulation& view = dynamic_cast<const SimulationProblem&>(problem).view();
  const auto landmarks = [&view](std::uint64_t seed) {
    Elements elements = predicted_spots(view);
    const Elements edges = panel_edges(*view.detector, seed);
    elements.insert(elements.end(), edges.begin(), edges.end());
    return elements;
  };
  Oracle oracle{evaluator_of<reference::Simulation>(view), landmarks, pixel_namer(*view.detector),
                std::nullopt, view.detector};
  if (view.crystal->shape == BB_GAUSS) oracle.skippable_share = view.crystal->gauss_floor;
  return {oracle};
}

std::vector<Oracle> background_oracles(const Problem& problem) {
  const bb_background& view = dynamic_cast<const BackgroundProblem&>(problem).view();
  return {{evaluator_of<reference::Background>(view),
           [&view](std::uint64_t seed) { return panel_edges(*view.detector, seed); },
           pixel_namer(*view.detector), std::nullopt, view.detector}};
}

std::vector<Oracle> noise_oracles(const Problem& problem) {
  const bb_noise& view = dynamic_cast<const NoiseProblem&>(problem).view();
  return {{evaluator_of<reference::Noise>(view),
           [&view](std::uint64_t) {
             return Elements{0, view.count - 1};
           },
           [](std::uint64_t element) { return fmt::format("element {}", element); }}};
}

std::vector<Oracle> direct_sum_oracles(const Problem& problem) {
  static constexpr std::array kParts{"Re F", "Im F"};
  const bb_direct_sum& view = dynamic_cast<const DirectSumProblem&>(problem).view();
  const auto describe = [&view](std::uint64_t element) {
    const double* index = view.indices + 3 * (element / 2);
    return fmt::format("{}({:g}, {:g}, {:g})", kParts[element % 2], index[0], index[1], index[2]);
  };
  return {{evaluator_of<reference::DirectSum>(view),
           [&view](std::uint64_t) { return ends_and_peaks(view); }, describe, std::nullopt, nullptr,
           kParts}};
}

}  // namespace

const Kernel& kernel_named(const std::string& name) {
  static const std::vector<Kernel> kernels{
      {"simulation", simulation_problem, simulation_oracles, simulation_work},
      {"background", background_problem, background_oracles, background_work},
      {"noise", noise_problem, noise_oracles, noise_work},
      {"direct_sum", direct_sum_problem, direct_sum_oracles, direct_sum_work},
      {"spot_finding", spot_finding_problem, spot_finding_oracles, spot_finding_work},
      {"integration", integration_problem, integration_oracles, integration_work},
      {"reciprocal_map", reciprocal_map_problem, reciprocal_map_oracles, reciprocal_map_work},
      {"fft", fft_problem, fft_oracles, fft_work},
  };
  std::vector<std::string> names;
  for (const Kernel& kernel : kernels) {
    if (kernel.name == name) return kernel;
    names.push_back(kernel.name);
  }
  reject("there is no kernel named '{}'{}", name, suggestion(name, names));
}

BuiltCase build_case(const Case& source, std::optional<Model> model) {
  ProblemBuilder build = nullptr;
  try {
    build = kernel_named(source.kernel).build;
  } catch (const InputError& error) {
    source.file.reject_key("kernel", fmt::format("is wrong: {}", error.what()));
  }
  InputContext context(source.data_origin);
  lend_direct_sum_solver(context, SolverChoice::cpu);
  std::unique_ptr<Problem> problem =
      source.ready ? source.ready(context) : build(source, model, context);
  return {std::move(problem),
          hash_of(fmt::format("{}{}{}", source.settings_text(), context.content_hashes(),
                              model ? name_of(*model) : "")),
          context.warnings()};
}

}  // namespace braggbench
