// The engine's `spots`, `index` and `find_lattices`.
#include "api/captures/lattice_finder.hpp"
#include "api/logging.hpp"
#include "api/solving.hpp"
#include "experiment/dials/outputs/spot_tables.hpp"
#include "experiment/lattices/lattice_problem.hpp"

namespace braggbench {
namespace {

// Their results are gathered in order, so this many stills are worked on at a time.
constexpr std::size_t kStillsAtOnce = 256;

// Calls visit(numbers) for all sweeps together, and then for the stills, some at a time.
void for_each_lot(const expt::Captures& captures,
                  const std::function<void(const std::vector<std::size_t>&)>& visit) {
  for (const bool wants_sweeps : {true, false}) {
    std::vector<std::size_t> lot;
    for (std::size_t number = 0; number < captures.size(); ++number) {
      if (captures.is_sweep(number) == wants_sweeps) lot.push_back(number);
      if (!wants_sweeps && lot.size() == kStillsAtOnce) visit(std::exchange(lot, {}));
    }
    if (!lot.empty()) visit(lot);
  }
}

// A sweep has all threads of the port to itself.
void work_on(Crew& crew, const std::vector<std::size_t>& lot,
             const std::function<void(std::size_t, Crew::Worker&)>& work) {
  const auto counted = [&](std::size_t n, Crew::Worker& worker) {
    work(n, worker);
    crew.note_progress(crew.captures().size());
  };
  if (!crew.captures().is_sweep(lot.front())) return crew.each(lot.size(), counted);
  for (std::size_t n = 0; n < lot.size(); ++n) counted(n, crew.leader());
}

// The spots of a .refl file, by capture.
class GivenSpots {
 public:
  GivenSpots(const InputFile& file, const expt::Captures& captures, const Log& log)
      : table_(read_refl(file)), captures_(captures), rows_(captures.size()) {
    if (table_.row_count == 0) return;
    const auto ids = table_.values<std::int32_t>("id");
    const auto points = table_.values<refl::Triple>("xyzobs.px.value");
    const auto imagesets =
        table_.columns.contains("imageset_id") ? table_.values<std::int32_t>("imageset_id") : ids;
    // An unindexed spot has no id, but its imageset is that of others which have one.
    std::map<std::int32_t, std::int32_t> id_of_imageset;
    for (std::uint64_t row = 0; row < ids.size(); ++row) {
      if (ids[row] >= 0) id_of_imageset.emplace(imagesets[row], ids[row]);
    }
    std::uint64_t strays = 0;
    for (std::uint64_t row = 0; row < ids.size(); ++row) {
      const std::int32_t id = ids[row] < 0 && id_of_imageset.contains(imagesets[row])
                                  ? id_of_imageset[imagesets[row]]
                                  : ids[row];
      const std::string identifier = table_.identifiers.contains(id) ? table_.identifiers[id] : "";
      if (const auto holder = captures.holder_of(id, identifier, points[row][2])) {
        rows_[*holder].push_back(row);
      } else {
        ++strays;
      }
    }
    if (strays == ids.size())
      reject("{} holds the spots of other experiments: none of its ids and identifiers is theirs",
             table_.source);
    if (strays > 0)
      tell(log, fmt::format("warning: {} spots of {} belong to none of the experiments", strays,
                            table_.source));
  }

  expt::Spotted operator()(std::size_t number, Crew::Worker& worker) const {
    expt::Capture capture = captures_.at(number, *worker.cache);
    if (rows_[number].empty()) return {std::move(capture), {}, {}};
    ReflTable own;
    own.append(table_, rows_[number]);
    return expt::spotted_from(std::move(capture), std::move(own));
  }

 private:
  ReflTable table_;
  const expt::Captures& captures_;
  std::vector<std::vector<std::uint64_t>> rows_;
};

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
  };
  StrongSpots result{{captures->size()}, {{}, {}, std::string(expt::kStrongHeader)}};
  ReflTable table;
  expt::ListBuilder list;
  for_each_lot(*captures, [&](const std::vector<std::size_t>& lot) {
    std::vector<std::optional<Found>> found(lot.size());
    work_on(crew, lot, [&](std::size_t n, Crew::Worker& worker) {
      std::optional<SpottedFrames> searched =
          search_capture(crew, lot[n], options.criteria, worker);
      if (searched) found[n] = {std::move(searched->spotted), std::move(searched->found.spots)};
    });
    for (std::optional<Found>& one : found) {
      if (!one) continue;
      auto& [spotted, spots] = *one;
      expt::Capture& capture = spotted.capture;
      if (with_list) capture.id = list.add(capture.entry).id;
      if (with_list || capture.is_identified)
        table.identifiers[capture.id] = capture.entry.identifier;
      for (std::size_t row = 0; row < spots.size(); ++row) spotted.table.set("id", row, capture.id);
      table.append(spotted.table);
      result.files.tsv += expt::strong_rows(capture, spots);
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

  const auto spotted = [&](std::size_t number,
                           Crew::Worker& worker) -> std::optional<expt::Spotted> {
    if (given) return (*given)(number, worker);
    std::optional<SpottedFrames> searched =
        search_capture(crew, number, options.spots.criteria, worker);
    return searched ? std::optional(std::move(searched->spotted)) : std::nullopt;
  };
  finder.learn_cell(crew, spotted);

  IndexedFrames result{{captures->size()}, finder.crystals(), {}};
  expt::IndexedFiles written;
  for_each_lot(*captures, [&](const std::vector<std::size_t>& lot) {
    std::vector<std::optional<expt::Spotted>> found(lot.size());
    work_on(crew, lot,
            [&](std::size_t n, Crew::Worker& worker) { found[n] = spotted(lot[n], worker); });
    expt::CaptureGroup sound;
    for (std::optional<expt::Spotted>& one : found) {
      if (one) sound.push_back(&*one);
    }
    if (captures->is_sweep(lot.front())) {
      finder.index_sweeps(port, sound);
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
