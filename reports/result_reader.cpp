#include "reports/result_reader.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>
#include <type_traits>

#include <nlohmann/json.hpp>

#include "support/input_error.hpp"
#include "support/parallel.hpp"
#include "formats/text/text_encoding.hpp"
#include "reports/formats.hpp"

namespace braggbench {
namespace {

namespace fs = std::filesystem;

struct NewerFormat : InputError {
  using InputError::InputError;
};

class ResultReader {
  using Json = nlohmann::json;

 public:
  static Run run_in(const std::string& text) {
    const Json file = Json::parse(plain_text(text), nullptr, true, /*ignore_comments=*/true);
    require_known_format(file.at("format_version"));
    Run run;
    run.started = file.at("started");
    take(file, "started_microsecond", run.started_microsecond);
    run.commit = file.at("build").at("commit");
    take(file.at("build"), "compiler", run.compiler);
    take(file, "sample_seed", run.sample_seed);
    take(file, "interleaving", run.interleaving);
    run.machine = machine_in(file.at("machine"));
    for (const Json& port : file.value("ports", Json::array())) run.ports.push_back(port_in(port));
    if (!file.at("results").is_array()) reject("its results are not a list");
    for (const Json& result : file.at("results")) run.results.push_back(result_in(result));
    return run;
  }

 private:
  static void require_known_format(const Json& version) {
    if (!version.is_number() || version < kResultFormatVersion)
      reject("{} is no format_version", version.dump());
    if (version > kResultFormatVersion) {
      throw NewerFormat(fmt::format(
          "its format_version is {}, and this release reads up to {}; use a newer braggbench",
          version.dump(), kResultFormatVersion));
    }
  }

  static bool has(const Json& object, const char* key) {
    return object.contains(key) && !object.at(key).is_null();
  }

  // The library would convert any number to any integer.
  template <class T>
  static void require_in_range(const Json& json, const char* key) {
    if constexpr (std::is_same_v<T, std::vector<int>>) {
      for (const Json& item : json) require_in_range<int>(item, key);
    } else if constexpr (std::is_integral_v<T>) {
      if (!json.is_number()) return;
      const double number = json;
      const auto most = static_cast<double>(std::numeric_limits<T>::max());
      if (number < static_cast<double>(std::numeric_limits<T>::min()) || number > most ||
          (number == most && json.is_number_float())) {
        reject("{} is out of range", key);
      }
    }
  }

  template <class T>
  static void take(const Json& object, const char* key, T& value) {
    if (!has(object, key)) return;
    require_in_range<T>(object.at(key), key);
    try {
      object.at(key).get_to(value);
    } catch (const Json::exception& error) {
      reject("{}: {}", key, error.what());
    }
  }

  static void take_seconds(const Json& object, const char* key, std::vector<double>& seconds) {
    take(object, key, seconds);
    if (std::any_of(seconds.begin(), seconds.end(), [](double value) { return value < 0; }))
      reject("{} holds a negative time", key);
  }

  template <class Enum, std::size_t kCount>
  static Enum named(const Json& name, const std::array<std::string_view, kCount>& names) {
    const auto found = std::find(names.begin(), names.end(), name.get<std::string>());
    if (found == names.end()) reject("{} is no status, outcome or precision class", name.dump());
    return static_cast<Enum>(found - names.begin());
  }

  static std::optional<bb_operations> ceilings_in(const Json& machine, const char* key) {
    if (!has(machine, key)) return std::nullopt;
    bb_operations per_second{};
    for (const Resource& resource : kResources)
      take(machine.at(key), std::string(resource.name).c_str(), per_second.*resource.amount);
    return per_second;
  }

  static Machine machine_in(const Json& json) {
    Machine machine;
    machine.cpu = json.at("cpu");
    if (has(json, "gpu")) machine.gpu = json.at("gpu").get<std::string>();
    machine.label = machine.models();
    take(json, "label", machine.label);
    take(json, "cores", machine.cores);
    take(json, "cpu_mhz", machine.cpu_mhz);
    take(json, "cpu_governor", machine.cpu_governor);
    take(json, "system", machine.system);
    take(json, "scheduler_job", machine.scheduler_job);
    machine.cpu_ceilings = ceilings_in(json, "cpu_ceilings");
    machine.gpu_ceilings = ceilings_in(json, "gpu_ceilings");
    return machine;
  }

  static PortFacts port_in(const Json& json) {
    PortFacts port;
    port.name = json.at("name");
    port.is_gpu = json.value("processor", "cpu") == "gpu";
    if (has(json, "reason")) port.obstacle = PortError(Status::unavailable, json.at("reason"));
    take(json, "revision", port.revision);
    take(json, "library_hash", port.library_hash);
    take(json, "compiler", port.compiler);
    take(json, "flags", port.flags);
    take(json, "source_lines", port.source_lines);
    take(json, "device", port.device.name);
    take(json, "device_details", port.device.details);
    take(json, "threads", port.device.threads);
    return port;
  }

  static Verdict verdict_in(const Json& json) {
    Verdict verdict;
    verdict.status = named<Status>(json.at("status"), kStatusNames);
    if (has(json, "rel_l2")) verdict.rel_l2 = json.at("rel_l2").get<double>();
    take(json, "reason", verdict.reason);
    take(json, "bound_used", verdict.bound_used);
    take(json, "checked", verdict.checked);
    take(json, "wrong", verdict.wrong);
    take(json, "elements", verdict.elements);
    if (has(json, "witness")) {
      take(json.at("witness"), "target", verdict.agreement.witness);
      take(json.at("witness"), "agreed", verdict.agreement.elements);
      take(json.at("witness"), "relative_tolerance", verdict.agreement.relative_tolerance);
    }
    return verdict;
  }

  static Conditions conditions_in(const Json& json) {
    Conditions conditions;
    take(json, "waiting_share", conditions.waiting_share);
    take(json, "probe_seconds", conditions.probe_seconds);
    take(json, "throttled", conditions.throttled);
    take(json, "cold_cache", conditions.cold_cache);
    if (conditions.waiting_share < 0 || conditions.waiting_share > 1)
      reject("waiting_share is not between 0 and 1");
    return conditions;
  }

  static CampaignFigures campaign_in(const Json& result) {
    const Json& json = result.at("campaign");
    CampaignFigures figures;
    take(result, "images_per_second", figures.images_per_second);
    take(json, "case_hash", figures.case_hash);
    take(json, "seed", figures.seed);
    take(json, "writes_images", figures.writes_images);
    take(json, "images", figures.images);
    take(json, "earlier_images", figures.earlier_images);
    take(json, "validated_images", figures.validated_images);
    take(json, "nodes", figures.nodes);
    take_seconds(json, "rank_seconds", figures.rank_seconds);
    take(json, "rank_devices", figures.rank_devices);
    take(json, "setup_seconds", figures.setup_seconds);
    take(json, "master_seconds", figures.master_seconds);
    for (std::size_t n = 0; n < kStageNames.size(); ++n) {
      take(json.at("stage_seconds"), std::string(kStageNames[n]).c_str(),
           figures.stage_seconds.values[n]);
    }
    take(json, "peak_memory_bytes", figures.peak_memory_bytes);
    take(json, "image_bytes", figures.image_bytes);
    if (figures.ranks() == 0 || !(figures.images_per_second > 0))
      reject("a campaign needs rank_seconds, and images_per_second above 0");
    return figures;
  }

  static Result result_in(const Json& json) {
    Result result;
    result.case_name = json.at("case");
    result.kernel = json.at("kernel");
    result.port = json.at("port");
    result.variant = json.at("variant");
    if (has(json, "precision"))
      result.precision = named<Precision>(json.at("precision"), kPrecisionNames);
    take(json, "suites", result.suites);
    take(json, "input_hash", result.input_hash);
    take(json, "model_override", result.model_override);
    take(json, "nominal_work", result.work.count);
    take(json, "work_unit", result.work.unit);
    result.verdict = verdict_in(json);
    take(json, "diagnosis", result.diagnosis);
    if (has(json, "expectation")) {
      const Json& expectation = json.at("expectation");
      result.expectation = {
          named<Expectation::Outcome>(expectation.at("outcome"), Expectation::kOutcomeNames),
          expectation.at("reason")};
    }
    if (result.verdict.status != Status::pass) return result;
    take_seconds(json, "kernel_seconds", result.timing.kernel_seconds);
    take_seconds(json, "end_to_end_seconds", result.timing.end_to_end_seconds);
    take(json, "sample_process", result.timing.sample_process);
    take_seconds(json, "process_seconds", result.timing.process_seconds);
    if (has(json, "conditions")) result.conditions = conditions_in(json.at("conditions"));
    if (has(json, "campaign")) result.campaign = campaign_in(json);
    if (has(json, "limit")) result.limit = {json.at("limit"), json.at("limit_fraction")};
    for (const Json& function : json.value("functions", Json::array())) {
      for (const char* key : {"registers", "local_bytes", "shared_bytes", "block_threads"})
        require_in_range<std::uint32_t>(function.at(key), key);
      result.functions.push_back({function.at("name"), function.at("registers"),
                                  function.at("local_bytes"), function.at("shared_bytes"),
                                  function.at("block_threads"), function.at("occupancy")});
    }
    return result;
  }
};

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
  try {
    return ResultReader::run_in(file.content);
  } catch (const nlohmann::json::exception& error) {
    reject("{} is no result file: {}", file.path.string(), error.what());
  } catch (const NewerFormat& error) {
    throw NewerFormat(fmt::format("{}: {}", file.path.string(), error.what()));
  } catch (const InputError& error) {
    reject("{}: {}", file.path.string(), error.what());
  }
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
