// The engine's `spots`, `index` and `find_lattices`.
#include "api/captures/given_spots.hpp"
#include "api/captures/lattice_finder.hpp"
#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/dials/outputs/spot_tables.hpp"
#include "experiment/lattices/lattice_problem.hpp"

namespace braggbench {
namespace {

// Visits all sweeps together, and then the stills. A sweep has all threads of the port to itself.
void for_each_lot(Crew& crew, const SpotCriteria* criteria, const VisitLot& visit) {
  std::vector<std::size_t> sweeps;
  for (std::size_t number = 0; number < crew.captures().size(); ++number) {
    if (crew.captures().is_sweep(number)) sweeps.push_back(number);
  }
  const auto search_sweeps = [&](const TakeCapture& take) {
    for (std::size_t n = 0; n < sweeps.size(); ++n) {
      if (auto sweep = search_capture(crew, sweeps[n], *criteria, crew.leader()))
        take(n, *std::move(sweep), crew.leader());
    }
  };
  if (!sweeps.empty()) visit(sweeps, search_sweeps);
  for_each_lot_of_stills(crew, 0, crew.captures().size(), criteria, visit);
}

void count_in(CaptureCounts& counts, const expt::Spotted& spotted) {
  counts.sweeps += spotted.capture.experiment.scan ? 1 : 0;
  counts.hits += spotted.spots.empty() ? 0 : 1;
  counts.indexed += spotted.lattices.empty() ? 0 : 1;
  counts.spots += spotted.spots.size();
}

}  // namespace

std::vector<std::vector<CellAxes>> Engine::find_lattices(const Indexing& problem) {
  require_valid(problem);
  return braggbench::find_lattices(port_for(Indexing::kKernel), problem);
}

StrongSpots Engine::spots(const FrameFiles& files, const SpotOptions& options, bool with_list) {
  require_valid(options);
  InputContext context;
  const auto captures = expt::Captures::open(files, options.gain, context);
  tell_all(options_.log, context);
  tell(options_.log, "using " + variant_for(SpotFinding::kKernel));
  Crew crew(options_, port_for(SpotFinding::kKernel), *captures);

  struct Found {
    expt::Spotted spotted;
    std::vector<bb_spot> spots;
    std::string rows;
  };
  StrongSpots result{{captures->size()}, {{}, {}, std::string(expt::kStrongHeader)}};
  ReflTable table;
  expt::ListBuilder list;
  for_each_lot(
      crew, &options.criteria, [&](const std::vector<std::size_t>& lot, const SearchLot& search) {
        std::vector<std::optional<Found>> found(lot.size());
        search([&](std::size_t n, SpottedFrames searched, Crew::Worker& /*worker*/) {
          crew.note_progress(captures->size());
          std::string rows = expt::strong_rows(searched.spotted.capture, searched.found.spots);
          found[n] = {std::move(searched.spotted), std::move(searched.found.spots),
                      std::move(rows)};
        });
        for (std::optional<Found>& one : found) {
          if (!one) continue;
          auto& [spotted, spots, rows] = *one;
          expt::Capture& capture = spotted.capture;
          const std::int32_t id = with_list ? list.add(capture.entry).id : capture.id;
          if (std::exchange(capture.id, id) != id) {
            for (std::size_t row = 0; row < spots.size(); ++row) spotted.table.set("id", row, id);
            rows = expt::strong_rows(capture, spots);
          }
          if (with_list || capture.is_identified) table.identifiers[id] = capture.entry.identifier;
          table.append(spotted.table);
          result.files.tsv += rows;
          count_in(result.counts, spotted);
        }
      });
  if (with_list) result.files.expt = list.text();
  result.counts.skipped = crew.skipped();
  result.files.refl = encode_refl(std::move(table));
  return result;
}

IndexedFrames Engine::index(const FrameFiles& files, const IndexOptions& options) {
  require_valid(options.spots);
  LatticeFinder finder(options.crystal);
  InputContext context;
  const auto captures = expt::Captures::open(files, options.spots.gain, context);
  tell_all(options_.log, context);
  std::optional<GivenSpots> given;
  if (!options.strong_file.empty()) {
    given.emplace(read_file(options.strong_file), *captures, options_.log);
  } else {
    port_for(SpotFinding::kKernel);
  }
  tell(options_.log, "using " + variant_for(Indexing::kKernel));
  const WorkingPort& port = port_for(Indexing::kKernel);
  Crew crew(options_, port, *captures);
  if (given && !expt::is_list(files.front())) given->require_on_frames(crew);

  const auto spotted = [&](std::size_t number,
                           Crew::Worker& worker) -> std::optional<expt::Spotted> {
    if (given) return given->spotted(crew, number, worker);
    std::optional<SpottedFrames> searched =
        search_capture(crew, number, options.spots.criteria, worker);
    return searched ? std::optional(std::move(searched->spotted)) : std::nullopt;
  };
  finder.learn_cell(crew, spotted);

  IndexedFrames result{{captures->size()}, finder.crystals(), {}};
  expt::IndexedFiles written;
  for_each_lot(crew, given ? nullptr : &options.spots.criteria,
               [&](const std::vector<std::size_t>& lot, const SearchLot& search) {
                 std::vector<std::optional<expt::Spotted>> found(lot.size());
                 if (given) {
                   crew.each(lot.size(), [&](std::size_t n, Crew::Worker& worker) {
                     found[n] = spotted(lot[n], worker);
                     crew.note_progress(captures->size());
                   });
                 } else {
                   search([&](std::size_t n, SpottedFrames searched, Crew::Worker& /*worker*/) {
                     crew.note_progress(captures->size());
                     found[n] = std::move(searched.spotted);
                   });
                 }
                 expt::CaptureGroup sound;
                 for (std::optional<expt::Spotted>& one : found) {
                   if (one) sound.push_back(&*one);
                 }
                 if (captures->is_sweep(lot.front())) {
                   finder.index_sweeps(port, sound, options_.log);
                 } else {
                   finder.index_stills(port, sound, crew.threads());
                 }
                 for (std::size_t n = 0; n < lot.size(); ++n) {
                   if (!found[n]) continue;
                   count_in(result.counts, *found[n]);
                   add_lattices(lot[n], *found[n], result.crystals.lattices);
                   written.add(*found[n]);
                 }
               });
  result.counts.skipped = crew.skipped();
  result.files = {written.list.text(), encode_refl(std::move(written.table)),
                  std::move(written.text)};
  return result;
}

}  // namespace braggbench
