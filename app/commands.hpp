// The commands and their arguments. Each returns the program's exit status, and options/ parses
// them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/braggbench.hpp"
#include "bench/harness.hpp"
#include "campaign/options.hpp"
#include "experiment/nanobragg/recipe.hpp"
#include "experiment/nanobragg/sweep.hpp"
#include "experiment/structure/direct_sum_recipe.hpp"
#include "service/service.hpp"

namespace braggbench::app {

enum ExitStatus {
  kSuccess = 0,
  kDisagreement = 1,  // also a crash or a hang
  kBadInput = 2,
  kNothingChecked = 3,  // also a required port that is unavailable, and no lattice on any frame
};

// Of `run` and `bench`.
struct TimingArguments : TimingOptions {
  std::vector<std::string> base_ports;
  std::string base_json_file;
  std::string history_folder;
};

// Of `run`, `validate` and `bench`.
struct HarnessArguments {
  Selection selection;
  JudgeOptions judge;
  TimingArguments timing;
  std::string folder = "braggbench-results";
  std::string json_file;
  std::string junit_file;
  std::string reproducer_folder;  // empty for the default
  std::string expect_file;
  std::uint32_t random_count = 0;
  std::uint64_t random_seed = 1;
};

// An exposure: a case, nanoBragg's flags, or a case with further flags.
struct RecipeArguments {
  std::string case_name;
  std::string model;
  StructureRecipe structure;  // its file is empty if there is none
  std::vector<std::string> layers;
  std::vector<std::string> mtz_columns;
  std::vector<std::string> flags;
};

struct SimulateArguments {
  RecipeArguments recipe;
  EngineOptions engine;
  std::string png_file;
  std::string nexus_file;
  std::string nexus_noise_file;
  SweepPlan sweep;  // of no frames for a single image
};

struct CheckArguments {
  RecipeArguments recipe;
  std::string output_file;
  std::string dataset;
  Precision precision = Precision::mixed;
  JudgeOptions judge;
  std::string json_file;
  std::string junit_file;
};

struct ExportArguments {
  std::string case_name;
  std::string problem_file;
};

struct SfcalcArguments {
  DirectSumRecipe recipe;
  std::vector<std::string> flags;
  std::vector<std::string> outputs;
  EngineOptions engine;
};

struct IntegrateArguments {
  std::string expt_file;
  IntegrationOptions options;
  std::vector<std::string> outputs;
  std::string spots_file;
  EngineOptions engine;
};

// Of `spots`, `index`, `metrology` and `process`.
struct FramesArguments {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  ProcessOptions options;
  std::uint32_t level = 0;
  std::optional<int> device;  // if it was named
  EngineOptions engine;
};

struct ViewArguments {
  std::vector<std::string> inputs;
  service::ServiceOptions service;
  SpotCriteria criteria;
};

struct MapArguments {
  std::string expt_file;
  MapOptions options;
  std::vector<std::string> outputs;
  EngineOptions engine;
};

struct CompareArguments {
  std::string base_file;
  std::string new_file;
  double min_effect_percent = kDefaultMinEffectPercent;
};

struct HistoryArguments {
  std::string folder;
  std::string baselines_file;
  double min_effect_percent = kDefaultMinEffectPercent;
};

struct ReportArguments {
  std::vector<std::string> results;
  std::string out_file;
};

int run(const HarnessArguments& arguments);
int validate(const HarnessArguments& arguments);
int bench(const HarnessArguments& arguments);
int contribute(const HarnessArguments& arguments);
int list_ports(DeviceChoice device);
int list_cases();
int selftest(const std::optional<std::string>& json_file);
int compare(const CompareArguments& arguments);
int history(const HistoryArguments& arguments);
int report(const ReportArguments& arguments);
int simulate(const SimulateArguments& arguments);
int check(const CheckArguments& arguments);
int export_case(const ExportArguments& arguments);
int sfcalc(const SfcalcArguments& arguments);
int integrate(const IntegrateArguments& arguments);
int map(const MapArguments& arguments);
int spots(const FramesArguments& arguments);
int index(const FramesArguments& arguments);
int metrology(const FramesArguments& arguments);
int process(const FramesArguments& arguments);
int serve(const service::ServiceOptions& options);
int view(const ViewArguments& arguments);
int campaign(const CampaignOptions& options);

// Prints the comparison, for `compare` and for `bench --base`.
int report_comparison(const Run& base, const Run& next, double min_effect_percent);

// Parses the words after the program's name and runs their command.
int dispatch(std::vector<std::string> words);

// The model is `physical` unless the arguments or their case say otherwise.
Recipe recipe_from(const RecipeArguments& arguments);

}  // namespace braggbench::app
