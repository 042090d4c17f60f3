#include <algorithm>
#include <cfloat>
#include <chrono>
#include <cmath>
#include <future>
#include <numeric>

#include "app/console.hpp"
#include "app/image_outputs.hpp"
#include "app/recipe_arguments.hpp"
#include "datasets/host_memory.hpp"
#include "datasets/input_error.hpp"
#include "datasets/panel_stack.hpp"
#include "datasets/sensor.hpp"
#include "validate/direct_sum_solver.hpp"

namespace braggbench::app {
namespace {

// As in nanoBragg, seeds that are not given come from the clock. They are shown, to allow a repeat.
int seed_from_clock(std::string_view flag) {
  const auto ticks = std::chrono::system_clock::now().time_since_epoch().count();
  const auto seed = static_cast<int>(1 + ticks % (INT32_MAX - 1));
  say(fmt::format("using {} {}", flag, seed));
  return seed;
}

void warn_of_unused_output_flags(const SimulateArguments& arguments, const Flags& flags,
                                 bool with_noise, InputContext& context) {
  if (!with_noise) flags.warn_unused(context, {"-seed"}, "without a noise image");
  if (!flags.output.noise) flags.warn_unused(context, {"-noisefile"}, "before -nonoise");
  if (!flags.output.pgm) flags.warn_unused(context, {"-pgmfile", "-pgmscale"}, "before -nopgm");
  if (flags.detector.curved && !(arguments.nexus_file + arguments.nexus_noise_file).empty()) {
    context.warn(
        "the NeXus geometry describes the detector as flat, although -curved_det is given");
  }
}

void require_memory_for(const Detector& detector) {
  constexpr double kBytesPerPixel = 16;  // the image in fp64, and its float file with one copy
  require_memory(kBytesPerPixel * static_cast<double>(detector.pixel_count()),
                 fmt::format("{} pixels (-detpixels, -detsize)", detector.pixel_count()));
}

void check_and_describe(const std::vector<double>& photons) {
  const double total = std::accumulate(photons.begin(), photons.end(), 0.0);
  if (!std::isfinite(total)) throw PortError(Status::fail, "the image holds NaN or infinity");
  const double peak = *std::max_element(photons.begin(), photons.end());
  say(fmt::format("{} pixels, {:.6g} photons in all, {:.6g} in the brightest", photons.size(),
                  total, peak));
  if (peak > FLT_MAX) say("warning: the float image cannot hold so many photons; --nexus can");
}

void print_pixels(const Flags& flags, const Detector& detector,
                  const std::vector<double>& photons) {
  const std::optional<std::array<int, 2>>& only = flags.output.print_pixel;
  if (!only && !flags.output.print_all_pixels) return;
  PanelStack(detector).for_each_pixel([&](std::size_t element, std::size_t, int i, int j) {
    if (only ? *only == std::array{i, j} : is_in_region(flags.detector, i, j)) {
      fmt::print("pixel {} {} photons {:.10g}\n", i, j, photons[element]);
    }
  });
}

}  // namespace

int simulate(const SimulateArguments& arguments) {
  Recipe recipe = recipe_from(arguments.recipe);
  CrystalFlags& crystal = recipe.flags.crystal;
  if (crystal.random_misset && !crystal.misset_seed)
    crystal.misset_seed = seed_from_clock("-misset_seed");
  const Flags& flags = recipe.flags;
  InputContext context;
  lend_direct_sum_solver(context,
                         arguments.port.empty() || arguments.port.starts_with("cuda") ||
                                 arguments.port.starts_with("hip")
                             ? SolverChoice::fastest
                             : SolverChoice::cpu,
                         arguments.device);
  // A GPU takes as long to start as a large hkl file to read, so the two overlap. A model's sum
  // runs in a child process, which must come before any GPU's start.
  const auto build = [&] { return build_exposure(recipe, context); };
  std::future<Exposure> building =
      std::async(recipe.structure ? std::launch::deferred : std::launch::async, build);
  if (recipe.structure) building.wait();
  const std::string kernel =
      recipe.has_crystal() || recipe.background.empty() ? "simulation" : "background";
  std::packaged_task open(
      [&] { return std::make_unique<WorkingPort>(arguments.port, kernel, arguments.device); });
  open();  // its error waits until those of the input have had their turn

  Exposure exposure = building.get();
  require_memory_for(exposure.detector);
  const ImageOutputs outputs(arguments, flags, context);
  warn_of_unused_output_flags(arguments, flags, outputs.needs_noise(), context);
  say_warnings(context.warnings());

  std::optional<SimulationProblem> spots;
  std::optional<BackgroundProblem> background;
  ImageStages stages;
  if (exposure.spots) stages.spots = &spots.emplace(std::move(*exposure.spots));
  if (exposure.background) stages.background = &background.emplace(std::move(*exposure.background));
  if (outputs.needs_noise()) {
    const int seed = flags.output.seed ? *flags.output.seed : seed_from_clock("-seed");
    stages.noise = NoiseStream{static_cast<std::uint64_t>(seed), 0};
  }

  const std::unique_ptr<WorkingPort> port = open.get_future().get();
  say(fmt::format("using {} and the {} model", port->name_for(kernel), name_of(recipe.model)));
  const RenderedImage image = with_progress(flags.output.progress ? "simulating" : "",
                                            [&] { return render_image(*port, stages); });
  check_and_describe(image.photons);
  outputs.write(exposure, image, spots ? &spots->simulation().crystal.tables.front() : nullptr);
  print_pixels(flags, exposure.detector, image.photons);
  return kSuccess;
}

}  // namespace braggbench::app
