// The engine's `process`: spots, lattices and intensities, for one capture after the other.
#include <random>

#include "api/captures/lattice_finder.hpp"
#include "api/captures/processed_parts.hpp"
#include "api/integrator.hpp"
#include "experiment/dials/outputs/refl_file.hpp"
#include "experiment/dials/outputs/spot_tables.hpp"
#include "experiment/rules.hpp"

namespace braggbench {
namespace {

class Processor {
 public:
  Processor(const ProcessOptions& options, const LatticeFinder& finder, Crew& crew,
            ProcessedPartWriter& part)
      : options_(options), finder_(finder), crew_(crew), part_(part) {}

  void process_stills(std::size_t first, std::size_t end, std::size_t total) const {
    for_each_lot_of_stills(crew_, first, end, &options_.spots.criteria,
                           [&](const std::vector<std::size_t>& lot, const SearchLot& search) {
                             search([&](std::size_t n, SpottedFrames still, Crew::Worker& worker) {
                               if (is_hit(still.spotted))
                                 finder_.index_stills(*worker.port, {&still.spotted}, 1);
                               finish(lot[n], still, worker);
                               crew_.note_progress(total);
                             });
                           });
  }

  void process_sweeps(const std::vector<std::size_t>& numbers, std::size_t total) const {
    Crew::Worker& leader = crew_.leader();
    std::map<std::size_t, SpottedFrames> sweeps;
    expt::CaptureGroup group;
    for (const std::size_t number : numbers) {
      if (auto sweep = search_capture(crew_, number, options_.spots.criteria, leader))
        group.push_back(&sweeps.emplace(number, std::move(*sweep)).first->second.spotted);
    }
    finder_.index_sweeps(*leader.port, group, crew_.log());
    for (const auto& [number, sweep] : sweeps) {
      finish(number, sweep, leader);
      crew_.note_progress(total);
    }
  }

 private:
  [[nodiscard]] bool is_hit(const expt::Spotted& spotted) const {
    return spotted.spots.size() >= options_.min_spots || !spotted.lattices.empty();
  }

  void finish(std::size_t number, const SpottedFrames& searched, Crew::Worker& worker) const {
    const expt::Spotted& spotted = searched.spotted;
    ProcessedCapture processed{number, searched.frames.layout.is_sweep, is_hit(spotted),
                               spotted.spots.size(), !spotted.lattices.empty()};
    try {
      if (processed.is_indexed) integrate_into(processed, searched, worker);
    } catch (const InputError& error) {
      crew_.skip(fmt::format("{} cannot be integrated: {}",
                             spotted.capture.experiment.images[0].file.string(), error.what()));
    }
    part_.add(processed);
  }

  void add_to(Integrator& integrator, const expt::Recording& recording,
              const SpottedFrames& searched, Crew::Worker& worker) const {
    if (recording.is_sweep()) return integrator.add(recording, searched.frames);
    const expt::Capture& capture = searched.spotted.capture;
    const bool is_read = searched.frames.reader != nullptr;
    const auto series = series_.series_of(capture.experiment, worker.cache);
    if (series && series->shadows().suits(searched.frames, capture.experiment.beam)) {
      return integrator.add_of_series(
          recording, is_read ? searched.frames : expt::open_frames(recording, {}, worker.cache),
          *series, worker.pixels, is_read);
    }
    const expt::RecordedFrames frames =
        is_read ? searched.frames : crew_.frames_of(capture, worker, /*is_again=*/true);
    integrator.add(recording, frames, worker.pixels);
  }

  // It goes by way of a list, and so gives what `integrate` would make of that.
  void integrate_into(ProcessedCapture& processed, const SpottedFrames& searched,
                      Crew::Worker& worker) const {
    const expt::Spotted& spotted = searched.spotted;
    expt::ListBuilder builder;
    for (std::size_t n = 0; n < spotted.lattices.size(); ++n)
      builder.add(expt::entry_with(spotted, n));
    const InputFile list{spotted.capture.experiment.images[0].file.parent_path() / "indexed.expt",
                         builder.text()};
    InputContext context;
    std::vector<expt::Experiment> experiments =
        expt::read_experiments(list, options_.widths, context);

    const IntegrationOptions options{options_.dmin_A, {}, options_.widths, options_.spots.criteria};
    const Log log{processed.is_sweep ? crew_.log().on_message : nullptr, crew_.log().is_cancelled};
    Integrator integrator(options, *worker.port, log, experiments, worker.tilings);
    add_to(integrator, expt::group_by_images(experiments).front(), searched, worker);
    integrator.sort_reflections();
    std::vector<expt::Integrated>& rows = integrator.reflections;
    if (std::ranges::none_of(rows, &expt::Integrated::is_summed)) return;

    const expt::WrittenList written = make_written_list(list, experiments, rows, {});
    std::erase_if(rows, [&](const expt::Integrated& row) {
      return !written.lattices.contains(row.experiment);
    });
    std::vector<IndexedLattice> lattices;
    add_lattices(processed.number, spotted, lattices);
    for (expt::Experiment& experiment : experiments) {
      if (!written.lattices.contains(&experiment)) continue;
      processed.lattices.push_back(lattices[experiment.lattice]);
      experiment.lattice = written.lattices.at(&experiment).id;
    }
    processed.files = {written.json, encode_refl(integrated_table(written, rows)),
                       encode_reflections_tsv(rows)};
  }

  const ProcessOptions& options_;
  const LatticeFinder& finder_;
  Crew& crew_;
  ProcessedPartWriter& part_;
  mutable StillSeriesCache series_;
};

}  // namespace

ProcessedFrames Engine::process(const FrameFiles& files, const std::filesystem::path& folder,
                                const ProcessOptions& options) {
  require_valid(options.spots);
  require_positive(options.dmin_A, "dmin_A");
  require_positive(options.widths.sigma_m_deg, "sigma_m_deg");
  require_positive(options.widths.half_mosaicity_deg, "half_mosaicity_deg");
  require_positive(options.widths.domain_size_A, "domain_size_A");
  ProcessShare share = options.share;
  insist(share.own >= 0 && share.own < share.count && (share.count == 1 || share.wait_for_all),
         "a share needs its place among the processes, and a way to wait for them");
  if (share.count == 1) share = {0, 1, std::to_string(std::random_device()()), [] {}};
  LatticeFinder finder(options.crystal);
  InputContext context;
  const auto captures = expt::Captures::open(files, options.spots.gain, context);
  port_for(SpotFinding::kKernel);
  port_for(Integration::kKernel);
  const std::string variant = variant_for(Indexing::kKernel);
  if (share.own == 0) {
    tell_all(options_.log, context);
    tell(options_.log, "using " + variant);
  }
  std::filesystem::create_directories(folder);
  for (const char* name : kProcessedFiles) require_writable(folder / name);

  // Every process learns the same cell from the same frames.
  Crew crew(options_, port_for(Indexing::kKernel), *captures);
  finder.learn_cell(crew, [&](std::size_t number, Crew::Worker& worker) {
    std::optional<SpottedFrames> searched =
        search_capture(crew, number, options.spots.criteria, worker);
    return searched ? std::optional(std::move(searched->spotted)) : std::nullopt;
  });

  // Each takes one stretch of the stills. Sweeps are indexed together, so the first takes them all.
  const std::size_t first = captures->size() * share.own / share.count;
  const std::size_t count = captures->size() * (share.own + 1) / share.count - first;
  std::vector<std::size_t> sweeps;
  for (std::size_t number = 0; share.own == 0 && number < captures->size(); ++number) {
    if (captures->is_sweep(number)) sweeps.push_back(number);
  }
  const std::size_t total =
      count + std::ranges::count_if(sweeps, [&](std::size_t n) { return n >= count; });
  ProcessedPartWriter part(folder, share);
  const Processor processor(options, finder, crew, part);
  processor.process_sweeps(sweeps, total);
  processor.process_stills(first, first + count, total);
  part.finish(crew.skipped(/*must_have_read=*/share.count == 1));

  ProcessedFrames result{{captures->size()}, finder.crystals(), {}, {}};
  share.wait_for_all();
  if (share.own == 0) join_parts(folder, share, result);
  share.wait_for_all();
  return result;
}

}  // namespace braggbench
