// `simulate`, `sfcalc`, `integrate` and `map`.
#include <cmath>

#include "app/options/command_line.hpp"
#include "support/limits.hpp"

namespace braggbench::app {
namespace {

// Three numbers with commas between them, for an array or an optional one.
template <class Number, class Triple>
CLI::Option* add_three(CLI::App& command, const std::string& name, Triple& to,
                       const std::string& help) {
  const auto set = [&to](const std::vector<Number>& numbers) {
    to = std::array{numbers.at(0), numbers.at(1), numbers.at(2)};
  };
  return command.add_option_function<std::vector<Number>>(name, set, help)
      ->delimiter(',')
      ->expected(3)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

CLI::Validator at_most_in_size(int most) {
  return number_that_is(fmt::format("from -{0} to {0}", most),
                        [most](double number) { return std::abs(number) <= most; });
}

void add_sweep(CLI::App& command, SweepPlan& to) {
  CLI::Option* frames = command
                            .add_option("--frames", to.frame_count,
                                        "Make a sweep of so many frames, each of -osc degrees")
                            ->transform(whole_number(1, limits::kFrames))
                            ->type_name("N");
  add_three<double>(command, "--drift-misset", to.misset_drift_deg,
                    "Degrees that the crystal slips during the sweep")
      ->check(at_most_in_size(180))
      ->type_name("X,Y,Z")
      ->needs(frames);
  command.add_option("--drift-cell", to.cell_drift_percent, "How much its edges grow meanwhile")
      ->check(at_most_in_size(5))
      ->type_name("PERCENT")
      ->needs(frames);
}

void add_simulate(CommandLine& line) {
  auto& arguments = line.hold<SimulateArguments>();
  CLI::App& command = line.add(
      "simulate", "Simulate an image or a sweep from nanoBragg's flags (docs/commands.md)",
      "simulate -cell 79 79 38 90 90 90 -default_F 100 -N 10 -misset 10 20 30 --png image.png",
      [&] {
        arguments.recipe.flags = line.nanobragg_flags();
        return simulate(arguments);
      });
  add_recipe(command, arguments.recipe);
  add_engine(command, arguments.engine);
  command.add_option("--png", arguments.png_file, "Also write a picture")->type_name("FILE");
  command.add_option("--nexus", arguments.nexus_file, "Also write NeXus with geometry, in fp64")
      ->type_name("FILE");
  command.add_option("--nexus-noise", arguments.nexus_noise_file, "The same with Poisson counts")
      ->type_name("FILE");
  add_sweep(command, arguments.sweep);
}

void add_sfcalc(CommandLine& line) {
  auto& arguments = line.hold<SfcalcArguments>();
  CLI::App& command =
      line.add("sfcalc", "Sum structure factors over a model's atoms (docs/simulate.md)",
               "sfcalc 1aki.pdb --dmin 2 --out F.mtz", [&] {
                 arguments.flags = line.nanobragg_flags();
                 return sfcalc(arguments);
               });
  DirectSumRecipe& to = arguments.recipe;
  FormFactorRecipe& form_factors = to.structure.form_factors;
  command
      .add_option("model", to.structure.file, "PDB, mmCIF or small-molecule CIF, gzipped or not")
      ->required();
  command.add_option("--indices", to.index_file, "h k l on each line; fractions are allowed")
      ->type_name("FILE");
  add_positive(command, "--dmin", to.dmin_A,
               "Or all unique indices to this resolution; or a detector's flags after --");
  add_repeatable(command, "--out", arguments.outputs, "FILE",
                 "By its ending .tsv, .mtz, .hkl, .h5; for a detector also .png, .bin, .nxs")
      ->required();
  add_three<std::uint32_t>(command, "--block", to.block, "A block of cells")
      ->transform(whole_number(1, limits::kCellsAlongAxis))
      ->type_name("NA,NB,NC");
  command.add_option("--cells", to.cell_shift_file, "A cell's fractional shift on each line")
      ->type_name("FILE");
  command.add_flag("--pack", to.pack, "Move each symmetry copy's centroid into the cell");
  command.add_option("--space-group", to.structure.space_group, "Replaces the file's");
  add_positive(command, "--energy", form_factors.energy_eV, "Include f' and f'' for so many eV");
  add_repeatable(command, "--anomalous", form_factors.anomalous, "ELEMENT:FP:FPP",
                 "Give f' and f'' of an element");
  command.add_option("--ions", form_factors.ion_file, "Honour charges, with these coefficients")
      ->type_name("FILE");
  add_engine(command, arguments.engine);
}

void add_integrate(CommandLine& line) {
  auto& to = line.hold<IntegrateArguments>();
  CLI::App& command =
      line.add("integrate", "Sum the reflections on measured frames (docs/frames.md)",
               "integrate refined.expt --out integrated.refl --out integrated.expt",
               [&] { return integrate(to); });
  command.add_option("expt", to.expt_file, "A DIALS experiment list")->required();
  add_repeatable(command, "--out", to.outputs, "FILE",
                 "By its ending .tsv, .refl, .expt, .mtz or .png")
      ->required();
  command.add_option("--spots", to.spots_file, "Also write the strong spots, as TSV")
      ->type_name("FILE");
  command
      .add_option("--png-frame", to.options.pictured_frame, "Which frame a PNG shows (default: 1)")
      ->transform(whole_number(1, INT32_MAX));
  add_positive(command, "--gain", to.options.gain,
               "Detector units for a photon (default: the panels')");
  add_spot_criteria(command, to.options.criteria);
  add_prediction(command, to.options.dmin_A, to.options.widths);
  add_engine(command, to.engine);
}

void add_map(CommandLine& line) {
  auto& to = line.hold<MapArguments>();
  CLI::App& command =
      line.add("map", "Map measured frames into reciprocal space, with an FFT (docs/frames.md)",
               "map indexed.expt --out map.h5 --out slices.png", [&] { return map(to); });
  command.add_option("expt", to.expt_file, "A DIALS experiment list")->required();
  add_repeatable(command, "--out", to.outputs, "FILE", "By its ending .h5 or .png")->required();
  add_three<std::uint32_t>(
      command, "--grid", to.options.size,
      fmt::format("Voxels along h, k and l (default: to the detector's corners, at most {})",
                  kMostDefaultVoxels))
      ->transform(whole_number(BB_LEAST_GRID_SIZE, BB_MOST_GRID_SIZE))
      ->type_name("NH,NK,NL");
  command
      .add_option("--voxels-per-index", to.options.voxels_per_index,
                  "From one node to the next (default: 4)")
      ->transform(whole_number(1, limits::kVoxelsPerIndex));
  command
      .add_option("--lattice", to.options.lattice,
                  "Which experiment of the list, from 0 (default: the first with a crystal)")
      ->transform(whole_number(0, INT32_MAX));
  add_engine(command, to.engine);
}

}  // namespace

void add_working_commands(CommandLine& line) {
  add_simulate(line);
  add_sfcalc(line);
  add_integrate(line);
  add_map(line);
}

}  // namespace braggbench::app
