// From an experiment list to reflections, and to the files that hold them.
#include <algorithm>
#include <numeric>

#include "api/integrator.hpp"
#include "experiment/dials/outputs/refl_file.hpp"
#include "experiment/dials/outputs/unmerged_mtz.hpp"
#include "experiment/rules.hpp"

namespace braggbench {
namespace {

using expt::Integrated;
using expt::Recording;

bool wants_dials_files(const IntegrationOptions& options) {
  return options.files.contains(IntegrationFile::refl) ||
         options.files.contains(IntegrationFile::expt);
}

// So that a mistake shows before any long work.
void require_possible(const IntegrationOptions& options, const InputFile& list,
                      std::span<const expt::Experiment> experiments,
                      const std::vector<Recording>& recordings) {
  std::size_t frame_count = 0;
  for (const Recording& recording : recordings) {
    frame_count += recording.images.size();
    expt::require_images_exist(list.path, recording);
  }
  if (options.pictured_frame > frame_count)
    reject("--png-frame {}: there are only {} frames", options.pictured_frame, frame_count);
  if (options.criteria.min_spot_size > options.criteria.max_spot_size)
    reject("--min-spot-size is above --max-spot-size, {}", options.criteria.max_spot_size);
  if (options.files.contains(IntegrationFile::mtz)) expt::require_fit_for_mtz(experiments);
  if (wants_dials_files(options)) make_written_list(list, experiments, {}, options.gain);
}

IntegratedReflection row_of(const Integrated& found) {
  const expt::Prediction& predicted = found.prediction;
  const auto if_summed = [&](double value) { return found.is_summed() ? value : NAN; };
  return {.lattice = found.experiment->lattice,
          .index = predicted.index,
          .status = found.status(),
          .intensity = if_summed(found.sums.intensity),
          .variance = if_summed(found.sums.variance),
          .correction = predicted.correction(),
          .partiality = predicted.partiality,
          .d_A = predicted.d_A,
          .panel = predicted.hit.panel,
          .x = predicted.hit.point_px.x(),
          .y = predicted.hit.point_px.y(),
          .z = z_of_frame_zero(*found.experiment) + predicted.z};
}

// `experiments` were read from `list`, and have the widths that were used.
std::map<IntegrationFile, std::string> encode_files(const IntegrationOptions& options,
                                                    const InputFile& list,
                                                    std::span<const expt::Experiment> experiments,
                                                    const Integrator& results, const Log& log) {
  expt::WrittenList for_dials;
  if (wants_dials_files(options)) {
    for_dials = make_written_list(list, experiments, results.reflections, options.gain);
    if (const std::size_t left_out = experiments.size() - for_dials.lattices.size(); left_out > 0) {
      tell(log, fmt::format("warning: {} lattice(s) have no ok reflection, and are left out of the "
                            "files for DIALS",
                            left_out));
    }
  }
  const auto encode = [&](IntegrationFile file) {
    switch (file) {
      case IntegrationFile::refl:
        return encode_refl(integrated_table(for_dials, results.reflections));
      case IntegrationFile::expt: return for_dials.json;
      case IntegrationFile::mtz: return encode_unmerged_mtz(experiments, results.reflections);
      case IntegrationFile::png: return results.png;
      case IntegrationFile::spots_tsv: return results.spots_tsv;
      default: return encode_reflections_tsv(results.reflections);
    }
  };
  std::map<IntegrationFile, std::string> files;
  for (const IntegrationFile file : options.files) files[file] = encode(file);
  return files;
}

void tell_statuses(const std::vector<expt::Experiment>& experiments,
                   const std::vector<Integrated>& reflections, const Log& log) {
  using Counts = std::array<std::size_t, kReflectionStatuses.size()>;
  Counts all{};
  std::vector<Counts> by_lattice(experiments.size());
  for (const Integrated& row : reflections) {
    const auto status = static_cast<std::size_t>(row.sums.status);
    ++all.at(status);
    ++by_lattice[row.experiment - experiments.data()][status];
  }
  for (std::size_t n = 0; n < experiments.size(); ++n) {
    const Counts& counts = by_lattice[n];
    if (counts[BB_NO_REFERENCE] > 0 && counts[BB_SUMMED] == 0) {
      tell(log, fmt::format("warning: no spot shows round the predictions of lattice {}, so they "
                            "cannot be summed. "
                            "Check its model and --gain",
                            experiments[n].lattice));
    } else if (std::reduce(counts.begin(), counts.end()) == counts[BB_OUTSIDE]) {
      tell(log, fmt::format("warning: lattice {} has no prediction on its frames",
                            experiments[n].lattice));
    }
  }
  std::string summary = fmt::format("{} reflections: {} ok", reflections.size(), all[BB_SUMMED]);
  for (std::size_t status = 1; status < all.size(); ++status) {
    if (all[status] > 0)
      summary += fmt::format(", {} {}", all[status], kReflectionStatuses[status]);
  }
  tell(log, summary);
}

}  // namespace

Reflections Engine::integrate(const std::filesystem::path& expt_file,
                              const IntegrationOptions& options) {
  require_positive(options.dmin_A, "dmin_A");
  require_positive(options.gain, "gain");
  require_positive(options.widths.sigma_m_deg, "sigma_m_deg");
  require_positive(options.widths.half_mosaicity_deg, "half_mosaicity_deg");
  require_positive(options.widths.domain_size_A, "domain_size_A");
  insist(options.pictured_frame > 0, "pictured_frame counts from 1");
  require_valid(options.criteria);
  const Log& log = options_.log;
  InputContext context;
  const InputFile list = read_file(expt_file);
  std::vector<expt::Experiment> experiments = expt::read_experiments(list, options.widths, context);
  const std::vector<Recording> recordings = expt::group_by_images(experiments);
  require_possible(options, list, experiments, recordings);
  tell_warnings(log, context.warnings());

  tell(log, fmt::format("using {} for {} lattice(s)", variant_for(Integration::kKernel),
                        experiments.size()));
  shadows::TilingCache tilings;
  Integrator results(options, port_for(Integration::kKernel), log, experiments, tilings);
  for (const Recording& recording : recordings) results.add(recording);
  results.sort_reflections();

  Reflections reflections{{}, encode_files(options, list, experiments, results, log)};
  reflections.rows.reserve(results.reflections.size());
  for (const Integrated& found : results.reflections) reflections.rows.push_back(row_of(found));
  tell_statuses(experiments, results.reflections, log);
  tell(log, results.times());
  return reflections;
}

}  // namespace braggbench
