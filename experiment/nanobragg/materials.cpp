#include "experiment/nanobragg/materials.hpp"

#include <cmath>
#include <numbers>

#include <gemmi/it92.hpp>

#include "formats/text/text_table.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

// An atom at s = sin(theta) / lambda.
struct Atom {
  Atom(gemmi::El element, double s)
      : form_factor(gemmi::IT92<double>::data[static_cast<int>(element)].calculate_sf(s * s)) {
    // Compton scattering, as a share of Z - f^2 / Z, the value for Z alike and independent
    // electrons.
    const double electrons = static_cast<int>(element);
    inelastic = 0.6 * (electrons - form_factor * form_factor / electrons);
  }

  double form_factor;
  double inelastic;
};

// Debye's term for two atoms r apart: 2 f1 f2 sin(Q r) / (Q r), with Q = 4 pi s.
double pair_term(const Atom& first, const Atom& second, double distance_A, double s) {
  const double phase = 4 * std::numbers::pi * s * distance_A;
  return 2 * first.form_factor * second.form_factor * (phase == 0 ? 1 : std::sin(phase) / phase);
}

double squared(double x) { return x * x; }

double diatomic_intensity(gemmi::El element, double bond_A, double s) {
  const Atom atom(element, s);
  return 2 * (squared(atom.form_factor) + atom.inelastic) + pair_term(atom, atom, bond_A, s);
}

// Rises from the compressibility limit to 1, with the main ring near 3.2 A and a second at 2.2 A.
double water_structure_factor(double s) {
  const auto ring = [&](double centre, double width) {
    return std::exp(-squared((s - centre) / width) / 2);
  };
  return 0.066 + 0.934 / (1 + std::exp(-(s - 0.136) / 0.017)) + 0.46 * ring(0.160, 0.020) +
         0.47 * ring(0.229, 0.017);
}

double water_intensity(double s) {
  const Atom oxygen(gemmi::El::O, s);
  const Atom hydrogen(gemmi::El::H, s);
  const double molecule = squared(oxygen.form_factor) + 2 * squared(hydrogen.form_factor) +
                          2 * pair_term(oxygen, hydrogen, 0.957, s) +
                          pair_term(hydrogen, hydrogen, 1.514, s);
  return molecule * water_structure_factor(s) + oxygen.inelastic + 2 * hydrogen.inelastic;
}

double air_intensity(double s) {
  return 0.79 * diatomic_intensity(gemmi::El::N, 1.098, s) +
         0.21 * diatomic_intensity(gemmi::El::O, 1.208, s);
}

// Up to 2 / A, where the form factors' fits end.
ScatteringCurve sampled(double (*intensity)(double)) {
  ScatteringCurve curve;
  for (int node = 0; node <= 500; ++node) {
    curve.nodes_per_A.push_back(node * 0.004);
    curve.amplitudes.push_back(std::sqrt(intensity(node * 0.004)));
  }
  return curve;
}

ScatteringCurve read_curve(const InputFile& file, double column_divisor) {
  TableColumn angles{{"stol", "sinlambda", "sinthetalambda", "sinthetaoverlambda"},
                     {"2theta", "twotheta", "d"}};
  (column_divisor == 1 ? angles.other_quantities : angles.names).emplace_back("q");
  TextTable table(file, "sin(theta)/lambda and F",
                  {angles, {{"f", "fbg", "amplitude"}, {"i", "intensity", "f2"}}});
  ScatteringCurve curve;
  for (auto row = table.next_row(2, 2); !row.empty(); row = table.next_row(2, 2)) {
    const double node = row[0] / column_divisor;
    if (!curve.nodes_per_A.empty() && !(node - curve.nodes_per_A.back() > 1e-9)) {
      table.reject_row("the first column must increase, by more than 1e-9 a row");
    }
    if (std::abs(row[1]) > 1e9) table.reject_row("F is over the limit of 1e9");
    curve.nodes_per_A.push_back(node);
    curve.amplitudes.push_back(row[1]);
  }
  if (curve.nodes_per_A.size() < 2) reject("{} needs at least two rows", file.path.string());
  limits::require(static_cast<double>(curve.nodes_per_A.size()), limits::kCurveNodes,
                  "rows of " + file.path.string());
  return curve;
}

// A measured table of water is within 5% of ours. Other materials differ by a factor.
bool resembles_water(const ScatteringCurve& curve) {
  double differences = 0;
  double squares = 0;
  for (std::size_t n = 0; n < curve.nodes_per_A.size(); ++n) {
    const double water = std::sqrt(water_intensity(curve.nodes_per_A[n]));
    differences += squared(curve.amplitudes[n] - water);
    squares += squared(water);
  }
  return differences <= squared(0.2) * squares;
}

}  // namespace

ScatteringCurve water_curve() { return sampled(water_intensity); }

ScatteringCurve air_curve() { return sampled(air_intensity); }

Scatterer build_scatterer(const Layer& layer, double beam_size_m, InputContext& context) {
  const bool is_air = layer.material == "air";
  Scatterer scatterer;
  if (is_built_in_material(layer.material)) {
    scatterer.curve = is_air ? air_curve() : water_curve();
  } else {
    scatterer.curve = read_curve(context.read(layer.material), layer.column_divisor);
    if ((!layer.density_g_per_cm3 || !layer.molecular_weight) &&
        !resembles_water(scatterer.curve)) {
      reject(
          "{0} is not water's table, so it needs its material's density and molecular weight, "
          "as in --background {0}:0.1:0.87:226",
          layer.material);
    }
  }
  const double volume_m3 = layer.volume_m3 + layer.thickness_m * beam_size_m * beam_size_m;
  const double density_g_per_m3 = 1e6 * layer.density_g_per_cm3.value_or(is_air ? 1.2e-3 : 1);
  scatterer.molecules = volume_m3 * density_g_per_m3 * kAvogadro /
                        layer.molecular_weight.value_or(is_air ? 28.85 : 18);
  return scatterer;
}

Layer parse_layer(const std::string& text) {
  // Numbers are taken from the end, since a file's name may hold a colon.
  Layer layer;
  layer.material = text;
  std::vector<double> numbers;
  for (std::size_t colon = text.rfind(':'); colon != std::string::npos && numbers.size() < 3;
       colon = layer.material.rfind(':')) {
    const std::optional<double> number = parse_number(layer.material.substr(colon + 1));
    if (!number || !(*number > 0 && *number <= limits::kMagnitude)) break;
    numbers.insert(numbers.begin(), *number);
    layer.material.resize(colon);
  }
  if (numbers.size() != 1 && numbers.size() != 3) {
    reject(
        "--background needs MATERIAL:THICKNESS_MM[:DENSITY:MOLECULAR_WEIGHT] with numbers above 0, "
        "not '{}'",
        text);
  }
  if (!is_built_in_material(layer.material) &&
      layer.material.find_first_of("./:") == std::string::npos &&
      !std::filesystem::exists(layer.material)) {
    reject("--background: '{}' is not water, air or a file", layer.material);
  }
  layer.thickness_m = numbers[0] / 1000;
  if (numbers.size() == 3) {
    layer.density_g_per_cm3 = numbers[1];
    layer.molecular_weight = numbers[2];
  }
  return layer;
}

}  // namespace braggbench
