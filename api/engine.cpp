// The engine, but for integration.cpp and mapping.cpp.
#include <iomanip>
#include <numeric>
#include <sstream>
#include <utility>

#include "api/logging.hpp"
#include "api/renderer.hpp"
#include "api/solving.hpp"
#include "api/summing.hpp"
#include "experiment/nanobragg/background_range.hpp"
#include "experiment/nanobragg/materials.hpp"
#include "experiment/rules.hpp"
#include "experiment/structure/direct_sum_recipe.hpp"

namespace braggbench {
namespace {

bool have_same_pixels(const Detector& a, const Detector& b) {
  return bytes_of(a.panels) == bytes_of(b.panels) && a.mask == b.mask;
}

}  // namespace

Engine::Engine(EngineOptions options) : options_(std::move(options)) {
  insist(options_.device >= 0 && options_.threads >= 0, "device and threads must not be negative");
}
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

const WorkingPort& Engine::port_for(std::string_view kernel) {
  stop_if_cancelled(options_.log);
  if (!port_)
    port_ = std::make_unique<WorkingPort>(options_.port, kernel,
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

Image Engine::simulate(const Exposure& exposure, std::optional<NoiseStream> noise) {
  if (!exposure.spots && !exposure.background)
    reject("the exposure has neither spots nor a background");
  std::optional<View<bb_simulation>> spots;
  std::optional<View<bb_background>> background;
  ImageStages stages{.noise = noise};
  if (exposure.spots) {
    require_valid(*exposure.spots);
    stages.spots = &spots.emplace(exposure.spots->view());
  }
  if (exposure.background) {
    require_valid(*exposure.background);
    stages.background = &background.emplace(exposure.background->view());
  }
  insist((!spots || have_same_pixels(exposure.detector, exposure.spots->detector)) &&
             (!background || have_same_pixels(exposure.detector, exposure.background->detector)),
         "an exposure, its spots and its background must have the same panels and mask");
  const std::uint64_t pixel_count = exposure.detector.pixel_count();

  Renderer renderer(port_for(spots ? Simulation::kKernel : Background::kKernel), pixel_count,
                    [&](const std::string& note) {
                      if (!std::exchange(has_told_of_pieces_, true)) tell(options_.log, note);
                    });
  renderer.render(stages);
  Image image{std::vector<double>(pixel_count),
              std::vector<std::uint32_t>(noise ? pixel_count : 0)};
  renderer.download_photons(image.photons);
  if (noise) renderer.download_counts(image.counts);
  if (!std::isfinite(std::reduce(image.photons.begin(), image.photons.end())))
    throw PortError(Status::fail, "the image holds NaN or infinity");
  return image;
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

}  // namespace braggbench
