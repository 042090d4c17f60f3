#include "reports/study.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "reports/revisions.hpp"
#include "reports/text.hpp"

namespace braggbench {
namespace {

// Its model, after the machine's name if the user gave one.
std::string processor_of(const Run& run, const PortFacts& port) {
  const Machine& machine = run.machine;
  std::string name = machine.label == machine.models() ? "" : machine.label + ": ";
  if (port.is_gpu) return name + machine.gpu.value_or("GPU");
  // A port that does not state its threads is taken to have the most that another had.
  int threads = port.device.threads;
  for (const PortFacts& other : run.ports) {
    if (port.device.threads == 0 && !other.is_gpu)
      threads = std::max(threads, other.device.threads);
  }
  if (threads == 0) threads = machine.cores;
  name += machine.cpu;
  return threads == 0 ? name : name + ", " + threads_text(threads);
}

Study::Processors processors_in(const Study::ByProcessor& task) {
  Study::Processors processors;
  for (const auto& [processor, ports] : task) processors.insert(processor);
  return processors;
}

bool has_all(const Study::ByProcessor& task, const Study::Processors& processors) {
  return std::all_of(processors.begin(), processors.end(),
                     [&](const std::string& processor) { return task.contains(processor); });
}

double efficiency(const std::vector<const Study::ByProcessor*>& tasks, const std::string& processor,
                  const std::string& family) {
  if (tasks.empty()) return 0;
  double sum_of_logs = 0;
  for (const Study::ByProcessor* task : tasks) {
    const std::optional<double> own = best_seconds(task->at(processor), family);
    if (!own) return 0;
    sum_of_logs += std::log(best_seconds(task->at(processor)).value_or(*own) / *own);
  }
  return std::exp(sum_of_logs / static_cast<double>(tasks.size()));
}

bool has_entry(const Study::ByPort& ports, const std::string& family) {
  return std::any_of(ports.begin(), ports.end(),
                     [&](const auto& entry) { return family_of(entry.first) == family; });
}

// Those that the family took on every processor where it took any. A failure counts as taken.
std::vector<const Study::ByProcessor*> taken_by(const std::string& family,
                                                const Study::Processors& processors,
                                                std::vector<const Study::ByProcessor*> tasks) {
  Study::Processors used;
  for (const Study::ByProcessor* task : tasks) {
    for (const std::string& processor : processors) {
      if (has_entry(task->at(processor), family)) used.insert(processor);
    }
  }
  std::erase_if(tasks, [&](const Study::ByProcessor* task) {
    return std::any_of(used.begin(), used.end(), [&](const std::string& processor) {
      return !has_entry(task->at(processor), family);
    });
  });
  return tasks;
}

// A time that no other family has matched would count as the best. Such tasks go, if others remain.
void drop_unopposed(const std::string& family, const Study::Processors& processors,
                    std::vector<const Study::ByProcessor*>& tasks) {
  const auto is_unopposed = [&](const Study::ByProcessor* task) {
    return std::all_of(processors.begin(), processors.end(), [&](const std::string& processor) {
      const Study::ByPort& ports = task->at(processor);
      return std::all_of(ports.begin(), ports.end(), [&](const auto& entry) {
        return family_of(entry.first) == family && seconds_of(*entry.second);
      });
    });
  };
  if (!std::all_of(tasks.begin(), tasks.end(), is_unopposed)) std::erase_if(tasks, is_unopposed);
}

using LatestResults = std::map<std::tuple<StudyTask, std::string, std::string>, const Result*>;

// By task, processor and port. An entry is null if the result has passed since, but was not timed.
LatestResults latest_results(std::span<const Run> runs) {
  const RevisionOrder order(runs);
  std::vector<std::pair<RevisionOrder::Place, const Result*>> placed;
  for (std::size_t n = 0; n < runs.size(); ++n) {
    for (const Result& result : runs[n].results) {
      if (!is_only_quick(result) && result.kernel != "campaign")
        placed.emplace_back(order.place(n, result.port), &result);
    }
  }
  std::sort(placed.begin(), placed.end());
  LatestResults latest;
  for (const auto& [place, result] : placed) {
    const Run& run = runs[place.second];
    const PortFacts* port = run.port_named(result->port);
    const std::string processor = port == nullptr ? run.machine.label : processor_of(run, *port);
    const Result*& entry =
        latest[{{result->variant, result->case_name, result->input_hash}, processor, result->port}];
    if (seconds_of(*result) || is_failure(result->verdict.status)) {
      entry = result;
    } else if (result->verdict.status == Status::pass && entry != nullptr && !seconds_of(*entry)) {
      entry = nullptr;
    }
  }
  return latest;
}

Precision class_of(const Result& result) { return result.precision.value_or(Precision::fp64); }

StudyTask class_task(Precision precision, const StudyTask& task) {
  return {"class " + std::string(name_of(precision)), task.case_name, task.input_hash};
}

void keep_faster(const Result*& kept, const Result& other) {
  if (kept == nullptr ||
      seconds_of(other).value_or(INFINITY) < seconds_of(*kept).value_or(INFINITY))
    kept = &other;
}

}  // namespace

std::string family_of(const std::string& port) {
  const OwnPort* own = own_port_named(port);
  return own != nullptr ? own->family : port.substr(0, port.find('-', 1));
}

std::optional<double> seconds_of(const Result& result) {
  if (!result.timing.has_measured_kernel()) return std::nullopt;
  const double seconds = median(result.timing.kernel_seconds);
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

std::optional<double> best_seconds(const Study::ByPort& ports, const std::string& family) {
  std::optional<double> best;
  for (const auto& [port, result] : ports) {
    const std::optional<double> seconds = seconds_of(*result);
    if (seconds && (family.empty() || family_of(port) == family))
      best = std::min(*seconds, best.value_or(*seconds));
  }
  return best;
}

Study::Study(std::span<const Run> runs) {
  LatestResults latest = latest_results(runs);
  std::erase_if(latest, [](const auto& entry) { return entry.second == nullptr; });
  for (const auto& [key, result] : latest) {
    const auto& [task, processor, port] = key;
    const StudyTask own =
        own_port_named(port) != nullptr ? task : class_task(class_of(*result), task);
    keep_faster(tasks_[own][processor][port], *result);
  }
  // A more precise result serves a class too.
  for (const auto& [key, result] : latest) {
    const auto& [task, processor, port] = key;
    for (const Precision precision : {Precision::fp64, Precision::mixed, Precision::fp32}) {
      const auto found = tasks_.find(class_task(precision, task));
      if (found == tasks_.end() || class_of(*result) > precision) continue;
      const Result*& kept = found->second[processor][port];
      if (own_port_named(port) != nullptr || kept == nullptr || class_of(*kept) != precision)
        keep_faster(kept, *result);
    }
  }
}

std::vector<Study::Processors> Study::processor_groups() const {
  std::set<Processors> sets;
  for (const auto& [task, by_processor] : tasks_) sets.insert(processors_in(by_processor));
  const auto shared_tasks = [&](const Processors& set) {
    return std::count_if(tasks_.begin(), tasks_.end(),
                         [&](const auto& task) { return has_all(task.second, set); });
  };
  std::vector<Processors> groups;
  for (const Processors& set : sets) {
    const auto holds_it = [&](const Processors& other) {
      return other != set && std::includes(other.begin(), other.end(), set.begin(), set.end()) &&
             2 * shared_tasks(other) > shared_tasks(set);
    };
    if (std::none_of(sets.begin(), sets.end(), holds_it)) groups.push_back(set);
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const Processors& a, const Processors& b) { return a.size() > b.size(); });
  return groups;
}

std::vector<Study::Portability> Study::portabilities(const Processors& processors) const {
  std::map<std::string, std::vector<const ByProcessor*>> shared;
  std::set<std::pair<std::string, std::string>> entrants;
  for (const auto& [task, by_processor] : tasks_) {
    if (!has_all(by_processor, processors)) continue;
    shared[task.variant].push_back(&by_processor);
    for (const std::string& processor : processors) {
      for (const auto& [port, result] : by_processor.at(processor))
        entrants.emplace(task.variant, family_of(port));
    }
  }
  std::vector<Portability> rows;
  for (const auto& [variant, family] : entrants) {
    std::vector<const ByProcessor*> taken = taken_by(family, processors, shared[variant]);
    drop_unopposed(family, processors, taken);
    Portability row{variant, family, taken.size(), {}};
    for (const std::string& processor : processors)
      row.efficiencies[processor] = efficiency(taken, processor, family);
    rows.push_back(std::move(row));
  }
  return rows;
}

double Study::Portability::where_it_runs() const {
  double count = 0;
  double inverses = 0;
  for (const auto& [processor, value] : efficiencies) {
    if (value == 0) continue;
    count += 1;
    inverses += 1 / value;
  }
  return count == 0 ? 0 : count / inverses;
}

double Study::Portability::over_all() const {
  const bool runs_everywhere = std::all_of(efficiencies.begin(), efficiencies.end(),
                                           [](const auto& entry) { return entry.second > 0; });
  return runs_everywhere ? where_it_runs() : 0;
}

}  // namespace braggbench
