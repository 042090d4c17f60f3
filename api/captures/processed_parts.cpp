#include "api/captures/processed_parts.hpp"

#include <charconv>
#include <future>

#include "experiment/dials/lists/entries.hpp"
#include "experiment/dials/outputs/reflection_table.hpp"
#include "formats/refl_table.hpp"
#include "support/unfinished_files.hpp"

namespace braggbench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IndexedLattice, capture, cell_A, cell, spots, spots_of_capture,
                                   rmsd_px)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProcessedCapture, number, is_sweep, is_hit, spots, is_indexed,
                                   lattices)

namespace {

namespace fs = std::filesystem;
using expt::Json;

// A part is a series of records, each of four blocks that start with their lengths: the facts, as
// MessagePack, and the three files. The last record's facts are the list of what was skipped.
enum PartBlock : std::size_t { kFacts, kList, kTable, kText, kBlockCount };

fs::path part_path(const fs::path& folder, const ProcessShare& share, int process) {
  return folder / fmt::format(".part-{}-{}", share.run_name, process);
}

std::string packed(const Json& facts) {
  std::string bytes;
  Json::to_msgpack(facts, bytes);
  return bytes;
}

class PartReader {
 public:
  struct Place {
    int process;
    std::streamoff offset;
  };

  PartReader(fs::path folder, const ProcessShare& share)
      : folder_(std::move(folder)), share_(share) {}

  // It moves the place on to the next record.
  std::string read(Place& place, PartBlock wanted) {
    const fs::path path = part_path(folder_, share_, place.process);
    if (std::exchange(open_process_, place.process) != place.process)
      file_ = std::ifstream(path, std::ios::binary);
    file_.seekg(place.offset).read(reinterpret_cast<char*>(lengths.data()), sizeof lengths);
    place.offset += sizeof lengths;
    std::string bytes(lengths.at(wanted), '\0');
    for (std::size_t block = 0; block < kBlockCount; ++block) {
      if (block == wanted) file_.seekg(place.offset).read(bytes.data(), std::ssize(bytes));
      place.offset += static_cast<std::streamoff>(lengths.at(block));
    }
    if (!file_) reject("cannot read {}; all ranks must see the same folder", path.string());
    return bytes;
  }

  std::array<std::uint64_t, kBlockCount> lengths{};  // of the record that was read last

 private:
  fs::path folder_;
  const ProcessShare& share_;
  int open_process_ = -1;
  std::ifstream file_;
};

struct StoredCapture {
  PartReader::Place place;
  std::vector<IndexedLattice> lattices;
  std::array<std::uint64_t, kBlockCount> lengths;
};

std::uint64_t total_bytes(const std::map<std::uint64_t, StoredCapture>& captures, PartBlock block) {
  std::uint64_t total = 0;
  for (const auto& [number, one] : captures) total += one.lengths.at(block);
  return total;
}

// By the number of the capture.
std::map<std::uint64_t, StoredCapture> read_facts(PartReader& reader, int processes,
                                                  ProcessedFrames& result) {
  std::map<std::uint64_t, StoredCapture> integrated;
  std::set<std::string> skipped;
  CaptureCounts& counts = result.counts;
  result.spots_by_capture.resize(counts.all);
  bool has_read = false;
  for (int process = 0; process < processes; ++process) {
    for (PartReader::Place next{process, 0};;) {
      const PartReader::Place place = next;
      const Json facts = Json::from_msgpack(reader.read(next, kFacts));
      if (facts.is_array()) {
        skipped.merge(facts.get<std::set<std::string>>());
        break;
      }
      const auto capture = facts.get<ProcessedCapture>();
      has_read = true;
      counts.sweeps += capture.is_sweep ? 1 : 0;
      counts.hits += capture.is_hit ? 1 : 0;
      counts.indexed += capture.is_indexed ? 1 : 0;
      counts.spots += capture.spots;
      result.spots_by_capture.at(capture.number) = capture.spots;
      if (!capture.lattices.empty())
        integrated[capture.number] = {place, capture.lattices, reader.lengths};
    }
  }
  if (!has_read && !skipped.empty()) reject("no frame could be read; {}", *skipped.begin());
  counts.skipped.assign(skipped.begin(), skipped.end());
  return integrated;
}

// Each row starts with the number of its lattice.
void append_renumbered(std::string_view rows, std::size_t first_lattice, std::string& text) {
  rows.remove_prefix(rows.find('\n') + 1);
  while (!rows.empty()) {
    const std::string_view row = rows.substr(0, rows.find('\n') + 1);
    std::size_t lattice = 0;
    const char* rest = std::from_chars(row.data(), row.data() + row.size(), lattice).ptr;
    (text += std::to_string(first_lattice + lattice)).append(rest, row.data() + row.size());
    rows.remove_prefix(row.size());
  }
}

// Of equal widths in 1 / d^2.
std::vector<ResolutionShell> shells_of(const ReflTable& table) {
  constexpr int kShells = 12;
  if (table.row_count == 0) return {};
  const auto d_A = table.values<double>("d");
  const auto intensities = table.values<double>("intensity.sum.value");
  const auto variances = table.values<double>("intensity.sum.variance");
  const auto [dmin_A, dmax_A] = std::ranges::minmax(d_A);
  std::vector<ResolutionShell> shells;
  shells.reserve(kShells);
  for (int n = 0; n < kShells; ++n)
    shells.push_back(
        {n == 0 ? dmax_A : shells.back().dmin_A, dmin_A * std::sqrt(kShells / (n + 1.0))});
  for (std::size_t row = 0; row < d_A.size(); ++row) {
    if (!(variances[row] > 0)) continue;
    ResolutionShell& shell =
        shells[std::min<int>(kShells * std::pow(dmin_A / d_A[row], 2), kShells - 1)];
    shell.mean_i_over_sigma +=
        (intensities[row] / std::sqrt(variances[row]) - shell.mean_i_over_sigma) /
        static_cast<double>(++shell.reflections);
  }
  std::erase_if(shells, [](const ResolutionShell& shell) { return shell.reflections == 0; });
  return shells;
}

}  // namespace

ProcessedPartWriter::ProcessedPartWriter(const fs::path& folder, const ProcessShare& share)
    : path_(part_path(folder, share, share.own)) {
  UnfinishedFiles unfinished;
  file_.open(path_, std::ios::binary);
  if (!file_) reject("cannot write {}", path_.string());
  unfinished.add(path_);
}

ProcessedPartWriter::~ProcessedPartWriter() {
  UnfinishedFiles unfinished;
  std::error_code ignored;
  fs::remove(path_, ignored);
  unfinished.forget(path_);
}

void ProcessedPartWriter::append(const std::string& facts, const SpotFiles& files) {
  const std::array<std::uint64_t, kBlockCount> lengths{facts.size(), files.expt.size(),
                                                       files.refl.size(), files.tsv.size()};
  const std::lock_guard lock(mutex_);
  file_.write(reinterpret_cast<const char*>(lengths.data()), sizeof lengths);
  // It is no InputError, which would only skip the frame.
  if (!(file_ << facts << files.expt << files.refl << files.tsv << std::flush))
    throw fs::filesystem_error("cannot write", path_, {errno, std::generic_category()});
}

void ProcessedPartWriter::add(const ProcessedCapture& capture) {
  append(packed(capture), capture.files);
}

void ProcessedPartWriter::finish(const std::vector<std::string>& skipped) {
  append(packed(skipped), {});
  file_.close();
}

// The table in text is joined on a thread of its own.
void join_parts(const fs::path& folder, const ProcessShare& share, ProcessedFrames& result) {
  PartReader reader(folder, share);
  const std::map<std::uint64_t, StoredCapture> integrated = read_facts(reader, share.count, result);
  const auto read = [&](PartReader::Place place, PartBlock block) {
    return InputFile{folder / "part", reader.read(place, block)};
  };
  OutputFiles outputs;
  std::future<void> text_joined = std::async(std::launch::async, [&] {
    PartReader own_reader(folder, share);
    std::string text = expt::encode_reflections_tsv({});
    text.reserve(total_bytes(integrated, kText) * 9 / 8);
    for (auto [number, one] : integrated) {
      append_renumbered(own_reader.read(one.place, kText), result.crystals.lattices.size(), text);
      std::ranges::copy(one.lattices, std::back_inserter(result.crystals.lattices));
    }
    outputs.add(folder / kProcessedFiles[2], text);
  });
  expt::ListBuilder list;
  ReflTable table;
  for (const auto& [number, one] : integrated) {
    std::vector<expt::ListBuilder::Place> places;
    for (const expt::Entry& entry : expt::entries_of(read(one.place, kList))) {
      places.push_back(list.add(entry));
      table.identifiers[places.back().id] = entry.identifier;
    }
    ReflTable own = read_refl(read(one.place, kTable));
    auto ids = own.values<std::int32_t>("id");
    std::vector<std::int32_t> imagesets;
    std::vector<std::uint64_t> numbers;
    for (std::int32_t& id : ids) {
      imagesets.push_back(places.at(id).imageset_id);
      numbers.push_back(table.row_count + numbers.size());
      id = places.at(id).id;
    }
    own.column_of<std::int32_t>("id").bytes = bytes_of(ids);
    own.column_of<std::int32_t>("imageset_id").bytes = bytes_of(imagesets);
    own.column_of<std::uint64_t>("partial_id").bytes = bytes_of(numbers);
    const bool is_first = table.row_count == 0;
    table.append(own);
    // A column that grew as it went would be copied again and again.
    for (auto& [name, column] : table.columns) {
      if (is_first)
        column.bytes.reserve(column.bytes.size() *
                             (total_bytes(integrated, kTable) / one.lengths[kTable] + 1) * 9 / 8);
    }
  }
  result.shells = shells_of(table);
  const std::string refl = encode_refl(std::move(table));
  text_joined.get();
  outputs.add(folder / kProcessedFiles[0], list.text());
  outputs.add(folder / kProcessedFiles[1], refl);
  outputs.commit();
}

}  // namespace braggbench
