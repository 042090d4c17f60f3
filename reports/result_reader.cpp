#include "reports/result_reader.hpp"

#include <algorithm>
#include <optional>
#include <tuple>
#include <type_traits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/text/json_node.hpp"
#include "reports/formats.hpp"
#include "support/input_error.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

struct NewerFormat : InputError {
  using InputError::InputError;
};

std::vector<JsonNode> listed(const JsonNode& object, const char* key) {
  return object.has(key) ? object[key].items() : std::vector<JsonNode>();
}

void take_seconds(const JsonNode& object, const char* key, std::vector<double>& seconds) {
  object.take(key, seconds);
  if (std::any_of(seconds.begin(), seconds.end(), [](double value) { return value < 0; }))
    object[key].reject_value("holds a negative time");
}

template <class Enum, std::size_t kCount>
Enum named(const JsonNode& name, const std::array<std::string_view, kCount>& names) {
  const auto found = std::find(names.begin(), names.end(), name.text());
  if (found == names.end())
    name.reject_value(fmt::format("must be one of {}", fmt::join(names, ", ")));
  return static_cast<Enum>(found - names.begin());
}

std::optional<bb_operations> ceilings_in(const JsonNode& machine, const char* key) {
  if (!machine.has(key)) return std::nullopt;
  bb_operations per_second{};
  for (const Resource& resource : kResources)
    machine[key].take(std::string(resource.name), per_second.*resource.amount);
  return per_second;
}

Machine machine_in(const JsonNode& json) {
  Machine machine;
  machine.cpu = json["cpu"].text();
  if (json.has("gpu")) machine.gpu = json["gpu"].text();
  machine.label = machine.models();
  json.take("label", machine.label);
  json.take("cores", machine.cores);
  json.take("cpu_mhz", machine.cpu_mhz);
  json.take("cpu_governor", machine.cpu_governor);
  json.take("system", machine.system);
  json.take("scheduler_job", machine.scheduler_job);
  machine.cpu_ceilings = ceilings_in(json, "cpu_ceilings");
  machine.gpu_ceilings = ceilings_in(json, "gpu_ceilings");
  return machine;
}

PortFacts port_in(const JsonNode& json) {
  PortFacts port;
  port.name = json["name"].text();
  port.is_gpu = json.has("processor") && json["processor"].text() == "gpu";
  if (json.has("reason")) port.obstacle = PortError(Status::unavailable, json["reason"].text());
  json.take("revision", port.revision);
  json.take("library_hash", port.library_hash);
  json.take("compiler", port.compiler);
  json.take("flags", port.flags);
  json.take("source_lines", port.source_lines);
  json.take("device", port.device.name);
  json.take("device_details", port.device.details);
  json.take("threads", port.device.threads);
  return port;
}

Verdict verdict_in(const JsonNode& json) {
  Verdict verdict;
  verdict.status = named<Status>(json["status"], kStatusNames);
  if (json.has("rel_l2")) verdict.rel_l2 = json["rel_l2"].as<double>();
  json.take("reason", verdict.reason);
  json.take("bound_used", verdict.bound_used);
  json.take("checked", verdict.checked);
  json.take("wrong", verdict.wrong);
  json.take("elements", verdict.elements);
  if (json.has("witness")) {
    json["witness"].take("target", verdict.agreement.witness);
    json["witness"].take("agreed", verdict.agreement.elements);
    json["witness"].take("relative_tolerance", verdict.agreement.relative_tolerance);
  }
  return verdict;
}

Conditions conditions_in(const JsonNode& json) {
  Conditions conditions;
  json.take("waiting_share", conditions.waiting_share);
  json.take("probe_seconds", conditions.probe_seconds);
  json.take("throttled", conditions.throttled);
  json.take("cold_cache", conditions.cold_cache);
  if (conditions.waiting_share < 0 || conditions.waiting_share > 1)
    json["waiting_share"].reject_value("is not between 0 and 1");
  return conditions;
}

CampaignFigures campaign_in(const JsonNode& result) {
  const JsonNode json = result["campaign"];
  CampaignFigures figures;
  result.take("images_per_second", figures.images_per_second);
  json.take("case_hash", figures.case_hash);
  json.take("seed", figures.seed);
  json.take("writes_images", figures.writes_images);
  json.take("images", figures.images);
  json.take("earlier_images", figures.earlier_images);
  json.take("validated_images", figures.validated_images);
  json.take("nodes", figures.nodes);
  take_seconds(json, "rank_seconds", figures.rank_seconds);
  json.take("rank_devices", figures.rank_devices);
  json.take("setup_seconds", figures.setup_seconds);
  json.take("master_seconds", figures.master_seconds);
  for (std::size_t n = 0; n < kStageNames.size(); ++n) {
    json["stage_seconds"].take(std::string(kStageNames[n]), figures.stage_seconds.values[n]);
  }
  json.take("peak_memory_bytes", figures.peak_memory_bytes);
  json.take("image_bytes", figures.image_bytes);
  if (figures.ranks() == 0 || !(figures.images_per_second > 0))
    json.reject_value("needs rank_seconds, and images_per_second above 0");
  return figures;
}

Result result_in(const JsonNode& json) {
  Result result;
  result.case_name = json["case"].text();
  result.kernel = json["kernel"].text();
  result.port = json["port"].text();
  result.variant = json["variant"].text();
  if (json.has("precision"))
    result.precision = named<Precision>(json["precision"], kPrecisionNames);
  json.take("suites", result.suites);
  json.take("input_hash", result.input_hash);
  json.take("model_override", result.model_override);
  json.take("nominal_work", result.work.count);
  json.take("work_unit", result.work.unit);
  result.verdict = verdict_in(json);
  json.take("diagnosis", result.diagnosis);
  if (json.has("expectation")) {
    const JsonNode expectation = json["expectation"];
    result.expectation = {
        named<Expectation::Outcome>(expectation["outcome"], Expectation::kOutcomeNames),
        expectation["reason"].text()};
  }
  if (result.verdict.status != Status::pass) return result;
  take_seconds(json, "kernel_seconds", result.timing.kernel_seconds);
  take_seconds(json, "end_to_end_seconds", result.timing.end_to_end_seconds);
  json.take("sample_process", result.timing.sample_process);
  take_seconds(json, "process_seconds", result.timing.process_seconds);
  result.timing.is_kernel_stated =
      json.has("time_basis") &&
      named<TimeBasis>(json["time_basis"], kTimeBasisNames) == TimeBasis::stated;
  if (json.has("conditions")) result.conditions = conditions_in(json["conditions"]);
  if (json.has("campaign")) result.campaign = campaign_in(json);
  if (json.has("limit")) result.limit = {json["limit"].text(), json["limit_fraction"].as<double>()};
  for (const JsonNode& function : listed(json, "functions")) {
    const auto count = [&](const char* key) { return function[key].as<std::uint32_t>(); };
    result.functions.push_back({function["name"].text(), count("registers"), count("local_bytes"),
                                count("shared_bytes"), count("block_threads"),
                                function["occupancy"].number()});
  }
  return result;
}

std::vector<fs::path> result_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (path.extension() == ".json") files.push_back(path);
  }
  std::sort(files.begin(), files.end());
  return files;
}

struct FileInFolder {
  std::optional<Run> run;
  std::string error;
  bool is_newer = false;
};

// Parsing is most of the time that a long history takes.
std::vector<FileInFolder> read_folder(const fs::path& folder) {
  const std::vector<fs::path> paths = result_files_in(folder);
  std::vector<FileInFolder> files(paths.size());
  in_parallel(paths.size(), 16, [&](std::uint64_t n, std::size_t /*worker*/) {
    try {
      files[n].run = read_result(read_file(paths[n]));
    } catch (const NewerFormat& error) {
      files[n] = {std::nullopt, error.what(), true};
    } catch (const InputError& error) {
      files[n].error = error.what();
    }
  });
  return files;
}

}  // namespace

Run read_result(const InputFile& file) {
  const JsonNode json(file);
  if (!json.has("format_version"))
    reject("{} is no result file: it has no format_version", file.path.string());
  if (const std::int64_t version = json["format_version"].integer(1, INT32_MAX);
      version > kResultFormatVersion) {
    throw NewerFormat(fmt::format(
        "{}: its format_version is {}, and this release reads up to {}; use a newer braggbench",
        file.path.string(), version, kResultFormatVersion));
  }
  Run run;
  run.started = json["started"].text();
  json.take("started_microsecond", run.started_microsecond);
  run.commit = json["build"]["commit"].text();
  json["build"].take("compiler", run.compiler);
  json.take("sample_seed", run.sample_seed);
  json.take("interleaving", run.interleaving);
  run.machine = machine_in(json["machine"]);
  for (const JsonNode& port : listed(json, "ports")) run.ports.push_back(port_in(port));
  for (const JsonNode& result : json["results"].items()) run.results.push_back(result_in(result));
  return run;
}

std::vector<Run> read_results(const std::vector<fs::path>& files_or_folders,
                              const std::function<void(const std::string&)>& warn,
                              OnNewerFormat on_newer) {
  std::vector<Run> runs;
  for (const fs::path& named : files_or_folders) {
    if (!fs::is_directory(named)) {
      runs.push_back(read_result(read_file(named)));
      continue;
    }
    const std::size_t before = runs.size();
    for (FileInFolder& file : read_folder(named)) {
      if (file.is_newer && on_newer == OnNewerFormat::refuse) reject("{}", file.error);
      if (file.run) {
        runs.push_back(std::move(*file.run));
      } else {
        warn("skipped: " + file.error);
      }
    }
    if (runs.size() == before) reject("{} holds no result file that can be read", named.string());
  }
  std::stable_sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) {
    return std::tie(a.started, a.started_microsecond) < std::tie(b.started, b.started_microsecond);
  });
  return runs;
}

}  // namespace braggbench
