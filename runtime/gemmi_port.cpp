// gemmi's own direct sum behind the port interface.
#include <algorithm>
#include <cmath>
#include <complex>
#include <span>

#include <gemmi/it92.hpp>
#include <gemmi/sfcalc.hpp>
#include <gemmi/version.hpp>

#include "model/direct_sum.h"
#include "ports/common/cpu/host_device.hpp"
#include "ports/common/interface/function_table.hpp"
#include "runtime/built_in_ports.hpp"

namespace braggbench {
namespace {

using It92 = gemmi::IT92<double>;

gemmi::Mat33 as_mat33(const double (&m)[3][3]) {
  return {m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2], m[2][0], m[2][1], m[2][2]};
}

gemmi::Transform as_transform(const bb_operator& operation) {
  return {as_mat33(operation.matrix), {operation.shift[0], operation.shift[1], operation.shift[2]}};
}

void require_supported(const bb_direct_sum& problem) {
  const auto require = [](bool condition, const char* lacking) {
    if (!condition)
      throw ports::Refusal(BB_UNSUPPORTED, std::string("gemmi's direct sum has no ") + lacking);
  };
  const auto are_whole = [](const double* numbers, std::size_t count) {
    return std::all_of(numbers, numbers + count,
                       [](double number) { return number == std::rint(number); });
  };
  require(are_whole(problem.indices, 3 * problem.index_count), "fractional indices");
  require(problem.cell_shift_count == 1 && are_whole(problem.cell_shifts, 3) &&
              *std::max_element(problem.block, problem.block + 3) == 1,
          "sum over cells");
  for (const bb_species& species : std::span(problem.species, problem.species_count)) {
    require(species.f_prime == 0 && species.f_double_prime == 0, "anomalous terms here");
    require(species.c == It92::data[species.atomic_number].c(), "ions");
  }
}

// Building gemmi's model counts as the upload, so only its sum is timed.
struct GemmiModel {
  using Problem = bb_direct_sum;
  static constexpr const char* kKernel = "direct_sum";

  explicit GemmiModel(bb_context& /*context*/) {}

  void load(const bb_direct_sum& loaded, std::uint64_t /*unchanged_parts*/) {
    require_supported(loaded);
    problem = &loaded;
    const gemmi::Mat33 fractionalise = as_mat33(loaded.fractionalise_per_A);
    const gemmi::Mat33 edges = fractionalise.inverse();
    cell.set_from_vectors(edges.column_copy(0), edges.column_copy(1), edges.column_copy(2));
    cell.images.clear();
    for (const bb_operator& copy : std::span(loaded.copies, loaded.copy_count)) {
      for (const bb_operator& symmetry : std::span(loaded.symmetry, loaded.symmetry_count)) {
        cell.images.emplace_back(as_transform(symmetry).combine(
            cell.frac.combine(as_transform(copy).combine(cell.orth))));
      }
    }
    // gemmi adds the identity itself.
    const auto identity = std::find_if(
        cell.images.begin(), cell.images.end(),
        [](const gemmi::Transform& image) { return image.approx(gemmi::Transform{}, 1e-9); });
    if (identity == cell.images.end())
      throw ports::Refusal(BB_UNSUPPORTED, "gemmi's direct sum needs the identity operator");
    cell.images.erase(identity);

    model.chains.assign(1, gemmi::Chain("A"));
    std::vector<gemmi::Atom>& atoms = model.chains.front().residues.emplace_back().atoms;
    const auto single = [](double x) { return static_cast<float>(x); };
    for (const bb_atom& ours : std::span(loaded.atoms, loaded.atom_count)) {
      gemmi::Atom& atom = atoms.emplace_back();
      atom.element = gemmi::Element(static_cast<int>(loaded.species[ours.species].atomic_number));
      atom.pos = {ours.position_A[0], ours.position_A[1], ours.position_A[2]};
      atom.occ = single(ours.occupancy);
      atom.b_iso = single(ours.b_A2);
      const double* u = ours.u_A2;
      if (ours.anisotropic != 0)
        atom.aniso = {single(u[0]), single(u[1]), single(u[2]),
                      single(u[3]), single(u[4]), single(u[5])};
    }
  }

  [[nodiscard]] std::uint64_t output_count() const { return problem->index_count; }

  const bb_direct_sum* problem = nullptr;
  gemmi::UnitCell cell;
  gemmi::Model model{{}};
};

void run(ports::SerialContext& /*context*/, GemmiModel& inputs, std::complex<double>* factors) {
  gemmi::StructureFactorCalculator<It92> calculator(inputs.cell);
  for (std::uint64_t number = 0; number < inputs.output_count(); ++number) {
    gemmi::Miller index{};
    std::copy_n(inputs.problem->indices + 3 * number, 3, index.begin());
    factors[number] = calculator.calculate_sf_from_model(inputs.model, index);
  }
}

}  // namespace

// It holds occupancies and displacements in float, hence its class.
const bb_port* gemmi_port() {
  static const ports::FunctionTable table({"gemmi", BB_CPU, GEMMI_VERSION, __VERSION__, ""},
                                          ports::open_context<ports::SerialContext>,
                                          {ports::make_variant<run>("serial", BB_MIXED)});
  return table.get();
}

}  // namespace braggbench
