// The kernel "simulation". kernels/description.hpp says what each part is for.
#include "kernels/common/images.hpp"
#include "kernels/description.hpp"
#include "kernels/simulation/parts.hpp"
#include "ports/common/algorithms/simulation/inputs.hpp"
#include "ports/common/cpu/host_device.hpp"
#include "reference/simulation.hpp"

namespace braggbench {
namespace {

static_assert(BB_PART_DETECTOR == kFirstPart && BB_PART_STRUCTURE_FACTORS == kSecondPart);

template <class Fields>
void describe_crystal(const Fields& fields, Crystal& crystal) {
  bb_crystal& settings = crystal.settings;
  fields.field("cell_A", settings.cell_A);
  fields.field("spot_metric", settings.spot_metric);
  fields.limit("spot_cutoff", settings.spot_cutoff);
  fields.field("gauss_floor", settings.gauss_floor);
  fields.field("cell_count", settings.cell_count);
  fields.field("shape", settings.shape);
  fields.groups("tables", crystal.tables, [](const Fields& group, StructureFactors& table) {
    group.list("amplitudes", table.amplitudes);
    group.field("first", table.first);
    group.field("count", table.count);
  });
  fields.field("tricubic", settings.tricubic);
  fields.field("default_amplitude", settings.default_amplitude);
  fields.list("domains", crystal.domains);
  fields.field("phi_count", settings.phi_count);
  fields.field("spindle", settings.spindle);
  fields.field("first_phi_rad", settings.first_phi_rad);
  fields.field("phi_step_rad", settings.phi_step_rad);
}

// Each domain keeps its angle, and the identity stays exact.
void turn_mosaic_axes(std::vector<double>& domains, const Variation& variation) {
  const Matrix3d turn = variation.turn_by_up_to(0.05);
  for (std::size_t first = 0; first < domains.size(); first += 9) {
    Eigen::Map<Matrix3d> domain(&domains[first]);
    domain = Matrix3d::Identity() + turn * (domain - Matrix3d::Identity()) * turn.transpose();
  }
}

struct SimulationKernel {
  using Data = Simulation;
  static constexpr KernelFacts kFacts{
      .number = 0, .has_named_parts = true, .is_flattered_by_cache = false};

  static Simulation from_case(const Case& source, std::optional<Model> model,
                              InputContext& context) {
    Exposure exposure = exposure_of(source, model, context);
    if (!exposure.spots) source.file.reject_key("flags", "describe no crystal");
    if (exposure.background)
      context.warn("only `simulate` adds the background of a simulation case");
    return std::move(*exposure.spots);
  }

  static Simulation draw(random::Draws& draws) { return random::draw_simulation(draws); }
  static Simplifications<Simulation> simplifications(const Simulation& data) {
    return simplifications_of(data);
  }

  template <class Fields>
  static void describe(const Fields& fields, Simulation& simulation) {
    describe_fields(fields.group("detector"), simulation.detector);
    describe_fields(fields.group("beam"), simulation.beam);
    describe_crystal(fields.group("crystal"), simulation.crystal);
    bb_simulation& settings = simulation.settings;
    fields.field("scale", settings.scale);
    fields.field("dmin_A", settings.dmin_A);
    fields.field("water_per_sample", settings.water_per_sample);
    fields.field("water_per_pixel", settings.water_per_pixel);
    fields.field("solid_angle_sampling", settings.solid_angle_sampling);
    fields.field("absorption_sampling", settings.absorption_sampling);
    fields.field("polarisation_sampling", settings.polarisation_sampling);
  }

  static void check_rules(const Simulation& simulation) { require_valid(simulation); }

  static Simulation from_view(const bb_simulation& view) { return copy_of(view); }

  static void list_inputs(const bb_simulation& problem, ProblemInputs& inputs) {
    inputs.add("bb_simulation", &problem, 1, problem.detector, problem.beam, problem.crystal);
    add_inputs(*problem.detector, inputs);
    add_inputs(*problem.beam, inputs);
    const bb_crystal& crystal = *problem.crystal;
    inputs.add("crystal", &crystal, 1, crystal.tables, crystal.domains);
    inputs.add("domains", crystal.domains, std::size_t{9} * crystal.domain_count);
    for (const bb_structure_factors& table : std::span(crystal.tables, crystal.table_count)) {
      inputs.add("tables", &table, 1, table.amplitudes);
      inputs.add("amplitudes", table.amplitudes,
                 static_cast<std::size_t>(table.count[0]) * table.count[1] * table.count[2]);
    }
  }

  static std::vector<Oracle> oracles(const bb_simulation& view) {
    Oracle oracle = image_oracle(*view.detector, evaluator_of<reference::Simulation>(view));
    oracle.landmarks = [&view, on_edges = oracle.landmarks](std::uint64_t seed) {
      Elements elements = predicted_spots(view);
      const Elements edges = on_edges(seed);
      elements.insert(elements.end(), edges.begin(), edges.end());
      return elements;
    };
    if (view.crystal->shape == BB_GAUSS) oracle.skippable_share = view.crystal->gauss_floor;
    return {oracle};
  }

  static void vary(Simulation& simulation, const Variation& variation) {
    vary_detector(simulation.detector, variation);
    Crystal& crystal = simulation.crystal;
    if (variation.varies(kSecondPart)) {
      for (StructureFactors& table : crystal.tables)
        variation.shrink_each(table.amplitudes, kFreeChange);
    }
    if (!variation.varies(kUnnamedParts)) return;
    vary_beam(simulation.beam, variation);
    variation.turn_rows(crystal.settings.cell_A);
    variation.shrink(crystal.settings.default_amplitude, kFreeChange);
    variation.shrink(crystal.settings.first_phi_rad, kGeometryChange / 10);
    variation.shrink(crystal.settings.phi_step_rad, kSlightChange);
    turn_mosaic_axes(crystal.domains, variation);
    variation.shrink(simulation.settings.scale, kFreeChange);
    variation.shrink(simulation.settings.water_per_sample, kFreeChange);
    variation.shrink(simulation.settings.water_per_pixel, kFreeChange);
    variation.shrink(simulation.settings.dmin_A, kGeometryChange);
  }

  static bb_operations least_work(const Simulation& simulation, const Method& method) {
    const Precision precision = method.precision;
    constexpr Cost kCull{50};  // of a ray against the lattice, for compact spots
    const bool is_fp64 = precision == Precision::fp64;
    const auto with = [&](const Cost& ray, const Cost& sample) {
      return image_work(simulation.detector.view(), simulation.work().count, ray, sample,
                        precision);
    };
    switch (simulation.crystal.settings.shape) {
      case BB_SQUARE: return with(kRay, is_fp64 ? Cost{90} : Cost{6, 41, 1});
      case BB_ROUND: return with(kRay, is_fp64 ? Cost{79} : Cost{53, 20});
      default: break;
    }
    // A sparse image culls one ray for each tile.
    ports::HostContext host;
    ports::SimulationInputs inputs(host);
    const auto view = simulation.view();
    inputs.load(view, 0);
    const bb_detector& detector = *view.detector;
    const double rays_for_one = inputs.plan_tuned().is_sparse
                                    ? 1.0 * ports::SparseSimulation::kTilePixels *
                                          detector.layer_count * detector.oversample *
                                          detector.oversample
                                    : 1;
    return with({(kRay.fp64 + kCull.fp64) / rays_for_one}, {});
  }

  static std::vector<Simulation> lighter_pieces(const Simulation& whole) {
    std::vector<Simulation> pieces = all_pixels_and_all_samples(whole);
    pieces[0].crystal.domains.resize(9);
    pieces[0].crystal.settings.phi_count = 1;
    return pieces;
  }
  static std::optional<Simulation> heavier(const Simulation& whole) {
    return with_finer_sampling(whole);
  }
  static std::vector<Simulation> with_empty_outputs(const Simulation& /*whole*/) { return {}; }
};

}  // namespace

Simulation copy_of(const bb_simulation& view) {
  const bb_crystal& crystal = *view.crystal;
  Simulation copy{
      view,
      copy_of(*view.detector),
      copy_of(*view.beam),
      {crystal, {}, {crystal.domains, crystal.domains + std::size_t{9} * crystal.domain_count}}};
  for (const auto& [amplitudes, first, count] : std::span(crystal.tables, crystal.table_count)) {
    const std::size_t size = static_cast<std::size_t>(count[0]) * count[1] * count[2];
    copy.crystal.tables.push_back(
        {std::to_array(first), std::to_array(count), {amplitudes, amplitudes + size}});
  }
  return copy;
}

Kernel simulation_kernel() { return kernel_from<SimulationKernel>(); }

}  // namespace braggbench
