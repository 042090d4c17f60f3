#include <algorithm>
#include <chrono>
#include <future>
#include <numeric>

#include "api/summing.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "app/image_outputs.hpp"
#include "app/signals.hpp"
#include "app/sweep_outputs.hpp"
#include "experiment/nanobragg/background_range.hpp"
#include "experiment/nanobragg/sensor.hpp"
#include "formats/images/panel_stack.hpp"
#include "support/host_memory.hpp"
#include "support/input_error.hpp"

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
  if (arguments.sweep.frame_count > 0) {
    flags.warn_unused(context, {"-adc", "-scale", "-pgmscale", "-printout", "-printout_pixel"},
                      "in a sweep");
  }
}

void require_memory_for(const Detector& detector, bool is_sweep) {
  // The image in fp64, and its float file with one copy; or two frames, one of which is being
  // packed.
  const double bytes_per_pixel = is_sweep ? 56 : 16;
  require_memory(bytes_per_pixel * static_cast<double>(detector.pixel_count()),
                 fmt::format("{} pixels (-detpixels, -detsize)", detector.pixel_count()));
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

double total_photons(const Image& image) {
  return std::accumulate(image.photons.begin(), image.photons.end(), 0.0);
}

void make_image(Engine& engine, const Exposure& exposure, std::optional<NoiseStream> noise,
                const Flags& flags, const ImageOutputs& outputs) {
  const Image image = with_progress(flags.output.progress ? "simulating" : "",
                                    [&] { return engine.simulate(exposure, noise); });
  say(fmt::format("{} pixels, {:.6g} photons in all, {:.6g} in the brightest", image.photons.size(),
                  total_photons(image),
                  *std::max_element(image.photons.begin(), image.photons.end())));
  outputs.write(exposure, image);
  print_pixels(flags, exposure.detector, image.photons);
}

void make_frames(Engine& engine, const Exposure& exposure, const SweepPlan& plan,
                 std::optional<NoiseStream> noise, bool with_progress_line, SweepOutputs& files) {
  if (exposure.spots) {
    say(fmt::format("using -phisteps {}", exposure.spots->crystal.settings.phi_count));
  }
  Exposure turned = exposure;
  double total = 0;
  for (std::uint32_t frame = 0; frame < plan.frame_count; ++frame) {
    if (with_progress_line)
      show_progress(fmt::format("frame {} of {}", frame + 1, plan.frame_count));
    if (turned.spots) turned.spots->crystal.settings = crystal_in_frame(exposure, plan, frame);
    if (noise) noise->image = frame;
    Image image = engine.simulate(turned, noise);
    total += total_photons(image);
    files.write(frame, std::move(image));
  }
  say(fmt::format("{} frames of {} pixels, {:.6g} photons in all", plan.frame_count,
                  exposure.detector.pixel_count(), total));
}

}  // namespace

int simulate(const SimulateArguments& arguments) {
  const bool is_sweep = arguments.sweep.frame_count > 0;
  if (is_sweep) survive_full_disks();
  Recipe recipe = recipe_from(arguments.recipe);
  CrystalFlags& crystal = recipe.flags.crystal;
  if (crystal.random_misset && !crystal.misset_seed)
    crystal.misset_seed = seed_from_clock("-misset_seed");
  const Flags& flags = recipe.flags;
  InputContext context;
  context.solve_direct_sum = table_sums(arguments.engine);
  // A GPU takes as long to start as a large hkl file to read, so the two overlap. The sum over a
  // model needs a port itself, so it comes first.
  const auto build = [&] {
    return is_sweep ? build_sweep(recipe, arguments.sweep, context)
                    : build_exposure(recipe, context);
  };
  std::future<Exposure> building =
      std::async(recipe.structure ? std::launch::deferred : std::launch::async, build);
  if (recipe.structure) building.wait();
  const std::string_view kernel =
      recipe.has_crystal() || recipe.background.empty() ? Simulation::kKernel : Background::kKernel;
  Engine engine(arguments.engine);
  std::packaged_task open([&] { return engine.variant_for(kernel); });
  open();  // its error waits until those of the input have had their turn

  const Exposure exposure = building.get();
  require_memory_for(exposure.detector, is_sweep);
  if (exposure.background) require_covering_tables(*exposure.background, recipe.background);
  const ImageOutputs outputs(arguments, flags, exposure.detector);
  warn_of_unused_output_flags(arguments, flags, outputs.needs_noise(), context);
  say_warnings(context.warnings());
  say_warnings(exposure.shortcuts);
  for (const std::string& note : context.notes()) say(note);

  std::optional<NoiseStream> noise;
  if (outputs.needs_noise()) {
    const int seed = flags.output.seed ? *flags.output.seed : seed_from_clock("-seed");
    noise = NoiseStream{static_cast<std::uint64_t>(seed), 0};
  }

  say(fmt::format("using {} and the {} model", open.get_future().get(), name_of(recipe.model)));
  if (is_sweep) {
    SweepOutputs files(arguments, exposure);
    make_frames(engine, exposure, arguments.sweep, noise, flags.output.progress, files);
    files.close();
    outputs.write_dump(exposure);
    files.commit();
  } else {
    make_image(engine, exposure, noise, flags, outputs);
  }
  return kSuccess;
}

}  // namespace braggbench::app
