// The kernel "indexing". kernels/description.hpp says what each part is for.
#include <numeric>

#include "datasets/planted_lattices.hpp"
#include "experiment/lattices/crystal_symmetry.hpp"
#include "experiment/lattices/lattice_problem.hpp"
#include "kernels/common/operation_counts.hpp"
#include "kernels/description.hpp"
#include "reference/indexing.hpp"
#include "support/units.hpp"

namespace braggbench {
namespace {

std::array<std::uint32_t, 2> read_range(const TomlSection& file, std::string_view key,
                                        std::array<std::uint32_t, 2> fallback, int most) {
  if (!file.has(key)) return fallback;
  const std::vector<double> ends = file.numbers(key, 2);
  if (!(ends[0] >= 0 && ends[0] <= ends[1] && ends[1] <= most) || ends[0] != std::rint(ends[0]) ||
      ends[1] != std::rint(ends[1])) {
    file.reject_key(key, fmt::format("must be two whole numbers in order, from 0 to {}", most));
  }
  return {static_cast<std::uint32_t>(ends[0]), static_cast<std::uint32_t>(ends[1])};
}

double read_share(const TomlSection& file, std::string_view key, double fallback, double most) {
  const double share = file.not_negative(key).value_or(fallback);
  if (share > most) file.reject_key(key, fmt::format("must be at most {}", most));
  return share;
}

PlantingRecipe read_recipe(const TomlSection& file) {
  constexpr int kMostSpotsOfCrystal = BB_MOST_SPOTS_OF_FRAME / BB_MOST_LATTICES;
  file.require({"cell"});
  std::array<double, 6> parameters{};
  std::ranges::copy(file.numbers("cell", 6), parameters.begin());
  PlantingRecipe recipe{cell_from(parameters)};
  recipe.wavelength_A = file.positive("wavelength").value_or(recipe.wavelength_A);
  recipe.dmin_A = file.positive("dmin").value_or(recipe.dmin_A);
  if (2 * recipe.dmin_A < recipe.wavelength_A)
    file.reject_key("dmin", "must be at least half the wavelength");
  recipe.wedge_rad = read_share(file, "wedge", 0, 360) / kDegreesPerRadian;
  recipe.frame_count = file.integer("frames", 1, 1, 100'000);
  recipe.hit_share = read_share(file, "hit_fraction", 1, 1);
  recipe.crystals = read_range(file, "crystals", recipe.crystals, BB_MOST_LATTICES);
  recipe.spots_of_crystal = read_range(file, "spots", recipe.spots_of_crystal, kMostSpotsOfCrystal);
  recipe.false_share = read_share(file, "false_fraction", recipe.false_share, 0.9);
  recipe.cell_error = read_share(file, "cell_error", 0, 0.1);
  return recipe;
}

// The primitive cells of lattices with much symmetry, with little, and with almost some.
Matrix3d draw_cell(random::Draws& draws) {
  const double a = draws.magnitude(12, 80);
  const double b = a * draws.one_of({1.0, 1.01, draws.between(0.7, 1.4)});
  const double c = a * draws.one_of({1.0, draws.between(0.5, 2.5)});
  const std::array any{draws.between(70, 110), draws.between(70, 110), draws.between(70, 110)};
  const auto angles = draws.one_of<std::array<double, 3>>(
      {{90, 90, 90}, {90, 90, 120}, {90, any[1], 90}, {60, 60, 60}, {any[0], any[0], any[0]}, any});
  return cell_from({a, b, c, angles[0], angles[1], angles[2]}) * draws.rotation();
}

void keep_spots_of_frames(Indexing& data, std::size_t first, std::size_t end) {
  const auto spots_before = [&](std::size_t frame) {
    const auto counts = std::span(data.spot_counts).first(frame);
    return data.spots_per_A.begin() +
           std::accumulate(counts.begin(), counts.end(), std::ptrdiff_t{0});
  };
  data.spots_per_A = {spots_before(first), spots_before(end)};
  data.spot_counts = {data.spot_counts.begin() + first, data.spot_counts.begin() + end};
}

struct IndexingKernel {
  using Data = Indexing;
  static constexpr KernelFacts kFacts{
      .number = 8, .has_named_parts = false, .is_flattered_by_cache = false};

  static Indexing from_case(const Case& source, std::optional<Model> /*model*/,
                            InputContext& /*context*/) {
    source.allow_only({"cell", "wavelength", "dmin", "wedge", "frames", "hit_fraction", "crystals",
                       "spots", "false_fraction", "cell_error", "max_lattices", "seed"});
    random::Draws draws(source.file.integer("seed", 1, 0), 0);
    const PlantingRecipe recipe = read_recipe(source.file);
    Indexing problem = for_case(source, [&] {
      Indexing empty = lattice_problem(recipe.cell_A, 1);
      empty.spot_counts = {0};
      require_valid(empty);
      Indexing planted = plant_lattices(recipe, draws).problem;
      require_valid(planted);
      return planted;
    });
    problem.max_lattices =
        source.file.integer("max_lattices", problem.max_lattices, 1, BB_MOST_LATTICES);
    return problem;
  }

  static Indexing draw(random::Draws& draws) {
    PlantingRecipe recipe{draw_cell(draws)};
    const double spacing_A = std::cbrt(std::abs(recipe.cell_A.determinant()));
    recipe.dmin_A = spacing_A / draws.between(12, 20);
    recipe.wavelength_A = recipe.dmin_A * draws.between(0.3, 0.8);
    recipe.wedge_rad = draws.one_of({0.0, 0.0, 0.05, 1.5});
    recipe.frame_count = draws.count(3);
    recipe.hit_share = 0.9;
    recipe.crystals = {0, 3};
    const std::uint32_t spots = draws.one_of({3U, 12U, 40U, 64U, 100U, 300U});
    recipe.spots_of_crystal = {spots, spots + spots / 4};
    recipe.false_share = draws.one_of({0.0, 0.2, 0.3});
    recipe.cell_error = draws.one_of({0.0, draws.within(0.01)});
    Indexing problem = plant_lattices(recipe, draws).problem;
    problem.max_lattices = draws.integer(1, 4);
    // No direction is special.
    const Matrix3d turn = draws.rotation();
    for (auto& spot : problem.spots_per_A) store(turn * to_vector(spot), spot.data());
    return problem;
  }

  template <class Fields>
  static void describe(const Fields& fields, Indexing& data) {
    fields.list("spots_per_A", data.spots_per_A);
    fields.list("spot_counts", data.spot_counts);
    fields.field("max_lattices", data.max_lattices);
    fields.field("cell_A", data.cell_A);
    fields.field("tolerance_per_A", data.tolerance_per_A);
    fields.field("most_strain", data.most_strain);
  }

  static void check_rules(const Indexing& data) { require_valid(data); }

  static std::size_t spot_count(const bb_indexing& view) {
    return std::accumulate(view.spot_counts, view.spot_counts + view.frame_count, std::size_t{0});
  }

  static Indexing from_view(const bb_indexing& view) {
    const auto* spots = reinterpret_cast<const std::array<double, 3>*>(view.spots_per_A);
    return {{spots, spots + spot_count(view)},
            {view.spot_counts, view.spot_counts + view.frame_count},
            std::bit_cast<CellAxes>(view.cell_A),
            view.tolerance_per_A,
            view.max_lattices,
            view.most_strain};
  }

  static void list_inputs(const bb_indexing& view, ProblemInputs& inputs) {
    inputs.add("bb_indexing", &view, 1, view.spots_per_A, view.spot_counts);
    inputs.add("spot_counts", view.spot_counts, view.frame_count);
    inputs.add("spots_per_A", view.spots_per_A, 3 * spot_count(view));
  }

  static std::vector<Oracle> oracles(const bb_indexing& view) {
    const auto rules = std::make_shared<const reference::Indexing>(view);
    const std::uint64_t row_length = std::uint64_t{9} * view.max_lattices;
    Oracle oracle;
    oracle.evaluator = [=, &view](const reference::Rounding&) -> Evaluator {
      std::vector<double> answer;
      for (std::uint32_t frame = 0; frame < view.frame_count; ++frame)
        std::ranges::copy(rules->solve(frame), std::back_inserter(answer));
      return [answer](std::uint64_t element) {
        return reference::Estimate::within(answer[element], INFINITY);
      };
    };
    oracle.describe = [=](std::uint64_t element) {
      return fmt::format("{} of {} of lattice {} of frame {}", "xyz"[element % 3],
                         "abc"[element / 3 % 3], element % row_length / 9, element / row_length);
    };
    oracle.rules = RowRules{"frame", row_length, [rules](std::uint64_t frame, auto answer) {
                              return rules->flaw_of(frame, answer);
                            }};
    return {oracle};
  }

  // An earlier answer is then wrong by degrees, and the first frame is the last.
  static void vary(Indexing& data, const Variation& variation) {
    const Matrix3d turn = variation.turn_by_up_to(kFreeChange);
    for (auto& spot : data.spots_per_A) store(turn * to_vector(spot), spot.data());
    std::rotate(data.spots_per_A.begin(), data.spots_per_A.begin() + data.spot_counts.front(),
                data.spots_per_A.end());
    std::rotate(data.spot_counts.begin(), data.spot_counts.begin() + 1, data.spot_counts.end());
  }

  static Simplifications<Indexing> simplifications(const Indexing& data) {
    Simplifications<Indexing> ways;
    ways.sizes.push_back({"frames", data.spot_counts.size(), keep_spots_of_frames});
    if (data.spot_counts.size() == 1) {
      ways.sizes.push_back(
          {"spots", data.spots_per_A.size(), [](Indexing& to, std::size_t first, std::size_t end) {
             to.spots_per_A = {to.spots_per_A.begin() + first, to.spots_per_A.begin() + end};
             to.spot_counts = {count_of(to.spots_per_A)};
           }});
    }
    ways.feature("several lattices", data.max_lattices > 1,
                 [](Indexing& to) { to.max_lattices = 1; });
    return ways;
  }

  // How many orientations a search tries depends on the spots.
  static bb_operations least_work(const Indexing& data, const Method& /*method*/) {
    return bytes_moved(static_cast<double>(data.spots_per_A.size() * sizeof data.spots_per_A[0] +
                                           data.outputs().front().size_bytes()));
  }

  // Spots at the origin leave nothing to search.
  static std::vector<Indexing> lighter_pieces(const Indexing& whole) {
    Indexing light = whole;
    light.spots_per_A.assign(whole.spots_per_A.size(), {});
    return {light};
  }
  static std::optional<Indexing> heavier(const Indexing& /*whole*/) { return {}; }
  static std::vector<Indexing> with_empty_outputs(const Indexing& /*whole*/) { return {}; }
};

}  // namespace

Kernel indexing_kernel() { return kernel_from<IndexingKernel>(); }

}  // namespace braggbench
