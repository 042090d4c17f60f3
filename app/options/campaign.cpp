#include "app/options/command_line.hpp"

namespace braggbench::app {

void add_campaign_command(CommandLine& line) {
  auto& to = line.hold<CampaignOptions>();
  CLI::App& command = line.add(
      "campaign", "Simulate many stills, alone or under mpirun or srun (docs/campaigns.md)",
      "campaign --case exafel-campaign-cpu --images 100 --out stills",
      [&] { return campaign(to); });
  const CLI::Validator counts = whole_number(1, INT32_MAX);
  command.add_option("--case", to.case_name, "A built-in case or a TOML file, with a crystal")
      ->type_name("NAME_OR_FILE")
      ->required();
  command.add_option("--images", to.image_count, "How many, with those that DIR already holds")
      ->transform(counts)
      ->required();
  command.add_option("--out", to.folder, "For the images and the result; a campaign there resumes")
      ->type_name("DIR")
      ->required();
  command.add_flag("--statistics-only", to.statistics_only,
                   "Keep each image's sums, not its pixels");
  const auto choose_compression = [&to](const std::string& name) {
    to.compression = name == "deflate" ? Compression::deflate : Compression::bitshuffle_lz4;
  };
  command
      .add_option_function<std::string>("--compression", choose_compression,
                                        "Of the images (default: deflate, which needs no plug-in)")
      ->check(CLI::IsMember({"deflate", "bitshuffle-lz4"}))
      ->excludes("--statistics-only");
  command.add_option("--seed", to.seed, "Of orientations, spectra and noise (default: 1)")
      ->transform(whole_number(0, INT32_MAX));
  command.add_option("--port", to.port.port, "Default: the fastest available, tuned")
      ->type_name("NAME_OR_PATH[:VARIANT]");
  command
      .add_option("--device", to.port.device,
                  "Which GPU (default: a node's ranks take its GPUs in turn)")
      ->transform(whole_number(0, 1023));
  command.add_option("--threads", to.port.threads, "Of a CPU port (default: a rank's cores)")
      ->transform(whole_number(1, 4096));
  command
      .add_option("--validate-every", to.validate_every,
                  "Validate one image in so many, and each rank's first two (default: 250)")
      ->transform(counts);
  command.add_option("--checkpoint", to.checkpoint_s, "Between a rank's files (default: 60)")
      ->type_name("SECONDS")
      ->check(not_negative());
  command.add_option("--timeout", to.timeout_s, "For one image, or a silent rank (default: 600)")
      ->type_name("SECONDS")
      ->check(above_zero());
  command.add_option("--machine", to.machine_label, "The machine's identity in the result")
      ->type_name("LABEL");
}

}  // namespace braggbench::app
