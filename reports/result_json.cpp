#include <cmath>

#include <nlohmann/json.hpp>

#include "reports/formats.hpp"

namespace braggbench {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

// A figure that is not known is held as 0.
template <class Number>
Json positive_or_null(Number value) {
  return value > 0 ? Json(value) : Json();
}

Json to_json(const std::optional<bb_operations>& ceilings) {
  Json json;
  if (!ceilings) return json;
  for (const Resource& resource : kResources) {
    const double per_second = (*ceilings).*resource.amount;
    json[std::string(resource.name)] = positive_or_null(per_second);
  }
  return json;
}

Json to_json(const std::vector<DeviceFunction>& functions) {
  Json list = Json::array();
  for (const DeviceFunction& function : functions) {
    list.push_back({{"name", function.name},
                    {"registers", function.registers},
                    {"local_bytes", function.local_bytes},
                    {"shared_bytes", function.shared_bytes},
                    {"block_threads", function.block_threads},
                    {"occupancy", function.occupancy}});
  }
  return list;
}

Json to_json(const Machine& machine) {
  return {{"label", machine.label},
          {"cpu", machine.cpu},
          {"gpu", or_null(machine.gpu.value_or(""))},
          {"cores", machine.cores},
          {"cpu_mhz", positive_or_null(machine.cpu_mhz)},
          {"cpu_governor", or_null(machine.cpu_governor)},
          {"system", machine.system},
          {"scheduler_job", or_null(machine.scheduler_job)},
          {"cpu_ceilings", to_json(machine.cpu_ceilings)},
          {"gpu_ceilings", to_json(machine.gpu_ceilings)}};
}

Json to_json(const PortFacts& port) {
  return {{"name", port.name},
          {"processor", port.is_gpu ? "gpu" : "cpu"},
          {"available", !port.obstacle},
          {"reason", or_null(port.obstacle ? port.obstacle->what() : "")},
          {"revision", or_null(port.revision)},
          {"library_hash", or_null(port.library_hash)},
          {"compiler", or_null(port.compiler)},
          {"flags", or_null(port.flags)},
          {"source_lines", positive_or_null(port.source_lines)},
          {"device", or_null(port.device.name)},
          {"device_details", or_null(port.device.details)},
          {"threads", positive_or_null(port.device.threads)}};
}

Json conditions_json(const Result& result) {
  if (!result.timing.has_measured_kernel() || result.campaign) return {};
  const Conditions& conditions = result.conditions;
  return {{"busy", conditions.is_busy()},
          {"throttled", conditions.throttled},
          {"cold_cache", conditions.cold_cache},
          {"waiting_share", std::round(1e4 * conditions.waiting_share) / 1e4},
          {"probe_seconds", positive_or_null(conditions.probe_seconds)}};
}

Json to_json(const CampaignFigures& figures) {
  Json stages;
  for (std::size_t n = 0; n < kStageNames.size(); ++n)
    stages[std::string(kStageNames[n])] = figures.stage_seconds.values[n];
  return {{"case_hash", figures.case_hash},
          {"seed", figures.seed},
          {"writes_images", figures.writes_images},
          {"images", figures.images},
          {"earlier_images", figures.earlier_images},
          {"validated_images", figures.validated_images},
          {"ranks", figures.ranks()},
          {"nodes", figures.nodes},
          {"rank_seconds", figures.rank_seconds},
          {"rank_devices", figures.rank_devices},
          {"imbalance", figures.imbalance()},
          {"setup_seconds", figures.setup_seconds},
          {"master_seconds", figures.master_seconds},
          {"stage_seconds", stages},
          {"peak_memory_bytes", figures.peak_memory_bytes},
          {"image_bytes", figures.image_bytes}};
}

Json to_json(const Agreement& agreement) {
  if (agreement.witness.empty()) return {};
  return {{"target", agreement.witness},
          {"agreed", agreement.elements},
          {"relative_tolerance", agreement.relative_tolerance}};
}

Json to_json(const std::optional<Expectation>& expectation) {
  if (!expectation) return {};
  return {{"outcome", Expectation::kOutcomeNames.at(expectation->outcome)},
          {"reason", expectation->reason}};
}

Json common_keys(const Result& result) {
  const Verdict& verdict = result.verdict;
  return {{"case", result.case_name},
          {"kernel", result.kernel},
          {"port", result.port},
          {"variant", result.variant},
          {"precision", result.precision ? Json(name_of(*result.precision)) : Json()},
          {"status", name_of(verdict.status)},
          {"reason", or_null(verdict.reason)},
          {"expectation", to_json(result.expectation)},
          {"diagnosis", result.diagnosis},
          {"suites", result.suites},
          {"input_hash", or_null(result.input_hash)},
          {"model_override", or_null(result.model_override)},
          {"nominal_work", positive_or_null(result.work.count)},
          {"work_unit", or_null(result.work.unit)},
          {"elements", verdict.elements},
          {"checked", verdict.checked},
          {"witness", to_json(verdict.agreement)},
          {"wrong", verdict.wrong},
          {"rel_l2", verdict.rel_l2 ? Json(*verdict.rel_l2) : Json()},
          {"bound_used",
           verdict.rel_l2 && std::isfinite(verdict.bound_used) ? Json(verdict.bound_used) : Json()},
          {"kernel_seconds", result.timing.kernel_seconds},
          {"end_to_end_seconds", result.timing.end_to_end_seconds},
          {"sample_process", result.timing.sample_process},
          {"process_seconds", result.timing.process_seconds},
          {"time_basis",
           result.timing.main_seconds().empty() ? Json() : Json(name_of(result.timing.basis()))},
          {"conditions", conditions_json(result)},
          {"limit", result.limit ? Json(result.limit->resource) : Json()},
          {"limit_fraction", result.limit ? Json(result.limit->fraction) : Json()},
          {"functions", to_json(result.functions)}};
}

Json to_json(const Result& result) {
  Json json = common_keys(result);
  if (result.campaign) {
    json["images_per_second"] = result.campaign->images_per_second;
    json["campaign"] = to_json(*result.campaign);
  }
  return json;
}

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// One entry a line, so that a file stays small and `grep` and `diff` work on it.
template <class Entry>
std::string lines_of(const std::vector<Entry>& entries) {
  std::string text = "[";
  for (const Entry& entry : entries)
    text += (text.size() == 1 ? "\n    " : ",\n    ") + dump(to_json(entry));
  return text + "\n  ]";
}

}  // namespace

std::string result_json(const Run& run) {
  const Json head{{"format_version", kResultFormatVersion},
                  {"started", run.started},
                  {"started_microsecond", run.started_microsecond},
                  {"build", {{"commit", run.commit}, {"compiler", run.compiler}}},
                  {"machine", to_json(run.machine)},
                  {"sample_seed", run.sample_seed},
                  {"interleaving", or_null(run.interleaving)}};
  std::string text = "{\n";
  for (const auto& [key, value] : head.items())
    text += "  " + dump(key) + ": " + dump(value) + ",\n";
  return text + "  \"ports\": " + lines_of(run.ports) +
         ",\n  \"results\": " + lines_of(run.results) + "\n}\n";
}

}  // namespace braggbench
