// The engine, but for integration.cpp and mapping.cpp.
#include <iomanip>
#include <sstream>
#include <utility>

#include "api/logging.hpp"
#include "api/shots.hpp"
#include "api/solving.hpp"
#include "api/summing.hpp"
#include "experiment/nanobragg/background_range.hpp"
#include "experiment/nanobragg/materials.hpp"
#include "experiment/rules.hpp"
#include "experiment/structure/direct_sum_recipe.hpp"

namespace braggbench {

Engine::Engine(EngineOptions options) : options_(std::move(options)) {
  insist(options_.device >= 0 && options_.threads >= 0, "device and threads must not be negative");
}
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

const WorkingPort& Engine::port_for(std::string_view kernel) {
  stop_if_cancelled(options_.log);
  if (!port_)
    port_ = std::make_shared<WorkingPort>(options_.port, kernel,
                                          DeviceChoice{options_.device, options_.threads});
  port_->require(kernel);
  return *port_;
}

std::string Engine::variant_for(std::string_view kernel) {
  return port_for(kernel).name_for(kernel);
}

Exposure Engine::exposure(std::string_view flags, const ExposureOptions& options) {
  std::vector<std::string> words;
  std::istringstream line{std::string(flags)};
  while (!(line >> std::ws).eof()) {
    if (!(line >> std::quoted(words.emplace_back()))) reject("a quote in the flags is not closed");
  }

  Recipe recipe;
  recipe.model = model_named(options.model);
  parse_flags(words, {}, recipe.flags);
  for (const std::string& layer : options.background)
    recipe.background.push_back(parse_layer(layer));
  if (!options.structure_file.empty()) {
    recipe.structure.emplace().file = options.structure_file;
    recipe.anomalous_per_wavelength = true;
  }
  InputContext context;
  recipe.flags.warn_unused(context, {"-seed"}, "noise has a seed of its own, such as noise_seed");
  recipe.flags.warn_unused(context, {"-floatfile", "-intfile", "-noisefile", "-pgmfile"},
                           "the library writes no file");
  if (!table_sums_) table_sums_ = table_sums(options_);
  context.solve_direct_sum = table_sums_;
  Exposure exposure = build_exposure(recipe, context);
  if (exposure.background) require_covering_tables(*exposure.background, recipe.background);
  tell_all(options_.log, context);
  tell_warnings(options_.log, exposure.shortcuts);
  return exposure;
}

DirectSum Engine::direct_sum(const std::filesystem::path& structure_file,
                             const SumOptions& options) const {
  require_positive(options.dmin_A, "dmin_A");
  require_positive(options.energy_eV, "energy_eV");
  insist(options.indices.empty() == options.dmin_A.has_value(), "give either indices or dmin_A");
  DirectSumRecipe recipe;
  recipe.structure.file = structure_file;
  recipe.structure.form_factors.energy_eV = options.energy_eV;
  recipe.indices = options.indices;
  recipe.dmin_A = options.dmin_A;
  InputContext context;
  DirectSum sum = build_direct_sum(recipe, context).sum;
  tell_all(options_.log, context);
  return sum;
}

const WorkingPort& Engine::port_for(const Exposure& exposure) {
  return port_for(exposure.spots ? Simulation::kKernel : Background::kKernel);
}

Image Engine::simulate(const Exposure& exposure, std::optional<NoiseStream> noise) {
  HeldExposure held(exposure, port_for(exposure), options_.log, [&](const std::string& note) {
    if (!std::exchange(has_told_of_pieces_, true)) tell(options_.log, note);
  });
  held.render({.noise = noise});
  return {held.photons(), noise ? held.counts() : std::vector<std::uint32_t>()};
}

ShotImage Engine::shoot(const std::shared_ptr<const Exposure>& exposure, const Shot& shot) {
  if (!exposure) reject("there is no exposure");
  port_for(*exposure);
  if (!shots_) shots_ = std::make_shared<ShotSeries>(port_);
  return shots_->shoot(exposure, shot, options_,
                       [log = options_.log](const std::string& note) { tell(log, note); });
}

std::vector<std::complex<double>> Engine::structure_factors(const DirectSum& sum) {
  require_fitted_range(largest_s_per_A(sum));
  return sum_on_port(port_for(DirectSum::kKernel), sum, options_.log);
}

FoundSpots Engine::find_spots(const SpotFinding& search) {
  require_valid(search);
  const WorkingPort& port = port_for(SpotFinding::kKernel);
  if (!search.frames.reader) return braggbench::find_spots(port, search);
  const Frames frames{.layout = search.frames.layout,
                      .reader = cancellable(search.frames.reader, options_.log)};
  return braggbench::find_spots(port, {frames, search.criteria});
}

// Many frames are streamed, so that they need not fit the device and can be cancelled.
FoundSpots Engine::find_spots(const FrameLayout& layout, std::span<const std::int32_t> pixels,
                              const SpotCriteria& criteria) {
  constexpr std::size_t kMostResidentPixels = std::size_t{1} << 26U;
  const FrameReader copy = [&](std::uint32_t frame, std::span<std::int32_t> to) {
    copy_past_caches(&pixels[frame * to.size()], to);
  };
  const SpotFinding search{{.layout = layout, .reader = copy}, criteria};
  require_valid(search);
  insist(pixels.size() == layout.pixel_count() * layout.frame_count,
         "there must be a value for each pixel of each frame");
  if (pixels.size() > kMostResidentPixels && layout.frame_count > 1) return find_spots(search);
  return braggbench::find_spots(port_for(SpotFinding::kKernel), search, pixels.data());
}

}  // namespace braggbench
