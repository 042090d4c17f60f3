// `spots`, `index`, `metrology` and `process`.
#include <sstream>

#include "app/console.hpp"
#include "app/options/command_line.hpp"
#include "formats/text/text_table.hpp"

namespace braggbench::app {
namespace {

void add_inputs(CLI::App& command, FramesArguments& to, const std::string& help) {
  command.add_option("files", to.inputs, help)
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_spot_search(CLI::App& command, FramesArguments& to) {
  add_positive(command, "--gain", to.options.spots.gain,
               "Detector units for a photon (default: the panels')");
  add_spot_criteria(command, to.options.spots.criteria);
  add_engine(command, to.engine);
}

// With commas or blanks between them.
std::array<double, 6> cell_in(const std::string& text) {
  std::string blanks = text;
  std::ranges::replace(blanks, ',', ' ');
  std::istringstream words(blanks);
  std::vector<double> numbers;
  for (std::string word; words >> word;) numbers.push_back(parse_number(word).value_or(NAN));
  std::array<double, 6> cell{};
  if (numbers.size() != cell.size() ||
      !std::ranges::all_of(numbers, [](double x) { return x > 0; }))
    reject("--cell needs six numbers above 0, as in 79,79,38,90,90,90, and not '{}'", text);
  std::ranges::copy(numbers, cell.begin());
  return cell;
}

void add_crystal(CLI::App& command, CrystalOptions& to) {
  command
      .add_option_function<std::string>(
          "--cell", [&to](const std::string& text) { to.cell = cell_in(text); },
          "In angstrom and degrees (default: it is found)")
      ->type_name("A,B,C,ALPHA,BETA,GAMMA");
  command.add_option("--space-group", to.space_group, "A symbol or a number (default: P1)")
      ->type_name("S");
  command.add_option("--max-lattices", to.max_lattices, "Default: 3 on a still, and 1 on a sweep")
      ->transform(whole_number(1, BB_MOST_LATTICES))
      ->type_name("N");
  add_positive(command, "--max-cell", to.max_cell_A,
               "The longest axis of a cell that is to be found (default: from the spots)");
}

void add_spots(CommandLine& line) {
  auto& to = line.hold<FramesArguments>();
  CLI::App& command =
      line.add("spots", "Find the strong spots on measured frames (docs/processing.md)",
               "spots frame_*.cbf --out strong.refl", [&] { return spots(to); });
  add_inputs(command, to, "Frames, or a DIALS experiment list");
  add_repeatable(command, "--out", to.outputs, "FILE", "By its ending .tsv, .refl or .expt")
      ->required();
  add_spot_search(command, to);
}

void add_index(CommandLine& line) {
  auto& to = line.hold<FramesArguments>();
  CLI::App& command = line.add(
      "index", "Find and refine the lattices on measured frames (docs/processing.md)",
      "index frame_*.cbf --out indexed.expt --out indexed.refl", [&] { return index(to); });
  add_inputs(command, to,
             "Frames or a DIALS experiment list, and perhaps a .refl file of their spots");
  add_repeatable(command, "--out", to.outputs, "FILE", "By its ending .expt, .refl or .tsv")
      ->required();
  add_crystal(command, to.options.crystal);
  add_spot_search(command, to);
}

void add_metrology(CommandLine& line) {
  auto& to = line.hold<FramesArguments>();
  CLI::App& command =
      line.add("metrology", "Refine a detector's tiles against indexed stills (docs/processing.md)",
               "metrology indexed.expt indexed.refl --level 2 --out refined.expt",
               [&] { return metrology(to); });
  command.add_option("files", to.inputs, "A DIALS experiment list, and its indexed spots")
      ->required()
      ->expected(2)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_repeatable(command, "--out", to.outputs, "FILE", "By its ending .expt, .tsv or .svg")
      ->required();
  command.add_option("--level", to.level, "Of the hierarchy (default: 0, the whole detector)")
      ->transform(whole_number(0, 32))
      ->type_name("N");
  to.engine.log.on_message = say;
}

void add_process(CommandLine& line) {
  auto& to = line.hold<FramesArguments>();
  CLI::App& command =
      line.add("process", "Find spots, index, refine and integrate (docs/processing.md)",
               "process frame_*.cbf --cell 79,79,38,90,90,90 --space-group P43212 --out processed",
               [&] { return process(to); });
  add_inputs(command, to, "Frames, or a DIALS experiment list");
  command
      .add_option_function<std::string>(
          "--out", [&to](const std::string& folder) { to.outputs = {folder}; },
          "The folder for the results")
      ->required()
      ->type_name("DIR");
  add_crystal(command, to.options.crystal);
  command
      .add_option("--min-spots", to.options.min_spots, "The fewest spots of a hit (default: 16)")
      ->transform(whole_number(1, INT32_MAX))
      ->type_name("N");
  add_prediction(command, to.options.dmin_A, to.options.widths);
  add_spot_search(command, to);
  command.final_callback([&] {
    if (command.count("--device") > 0) to.device = to.engine.device;
  });
}

}  // namespace

void add_frame_commands(CommandLine& line) {
  add_spots(line);
  add_index(line);
  add_metrology(line);
  add_process(line);
}

}  // namespace braggbench::app
