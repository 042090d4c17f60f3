#include "experiment/structure/mtz.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <sstream>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gemmi/mtz.hpp>

#include "support/limits.hpp"
#include "support/units.hpp"

namespace braggbench {
namespace {

using Column = gemmi::Mtz::Column;

struct FriedelColumns {
  const Column* plus;
  const Column* minus;  // the same column if there is no pair
};

bool holds_intensities(const Column& column) { return column.type == 'J' || column.type == 'K'; }

constexpr std::string_view kUsableTypes = "GFKJ";

std::vector<std::string> usable_labels(const gemmi::Mtz& mtz) {
  std::vector<std::string> labels;
  for (const Column& column : mtz.columns) {
    if (kUsableTypes.find(column.type) != std::string_view::npos) labels.push_back(column.label);
  }
  return labels;
}

// The column whose label has (-) or "minus" where this one has (+) or "plus".
const Column* friedel_mate_of(const Column& plus) {
  for (const auto& [own, other] : {std::pair{"+", "-"}, {"plus", "minus"}, {"PLUS", "MINUS"}}) {
    const std::size_t place = plus.label.rfind(own);
    if (place == std::string::npos) continue;
    const std::string label =
        std::string(plus.label).replace(place, std::string_view(own).size(), other);
    for (const Column& column : plus.parent->columns) {
      if (column.label == label && column.type == plus.type && column.dataset_id == plus.dataset_id)
        return &column;
    }
  }
  return nullptr;
}

// Types G and K are anomalous amplitudes and intensities, and F and J their means. Some programs
// give a pair the type of a mean, and some label a pair without its signs.
std::optional<FriedelColumns> default_columns(const gemmi::Mtz& mtz) {
  for (const std::string_view types : {"GF", "KJ"}) {
    std::vector<const Column*> anomalous;
    const Column* mean = nullptr;
    for (const Column& column : mtz.columns) {
      if (types.find(column.type) == std::string_view::npos) continue;
      if (const Column* minus = friedel_mate_of(column)) return FriedelColumns{&column, minus};
      if (column.type == types[0]) anomalous.push_back(&column);
      if (column.type == types[1] && mean == nullptr) mean = &column;
    }
    if (anomalous.size() == 2) return FriedelColumns{anomalous[0], anomalous[1]};
    if (mean != nullptr) return FriedelColumns{mean, mean};
  }
  return std::nullopt;
}

const Column* column_labelled(const gemmi::Mtz& mtz, const std::string& label,
                              const std::string& name) {
  for (const Column& column : mtz.columns) {
    if (column.label == label && kUsableTypes.find(column.type) != std::string_view::npos)
      return &column;
  }
  reject("{} has no amplitudes or intensities labelled {}, only {}", name, label,
         fmt::join(usable_labels(mtz), ", "));
}

FriedelColumns choose_columns(const gemmi::Mtz& mtz, const std::vector<std::string>& labels,
                              const std::string& name, InputContext& context) {
  if (labels.size() > 2) reject("--mtz-columns takes one label, or those of F(+) and F(-)");
  std::optional<FriedelColumns> chosen =
      labels.empty() ? default_columns(mtz)
                     : FriedelColumns{column_labelled(mtz, labels.front(), name),
                                      column_labelled(mtz, labels.back(), name)};
  if (!chosen) reject("{} has no column of amplitudes or intensities", name);
  auto& [plus, minus] = *chosen;
  if (friedel_mate_of(*minus) == plus) std::swap(plus, minus);
  const std::vector<std::string> usable = usable_labels(mtz);
  if (labels.empty() && usable.size() > (plus == minus ? 1U : 2U)) {
    context.warn("{}: using {}{} of the columns {}; --mtz-columns chooses", name, plus->label,
                 plus == minus ? "" : "," + minus->label, fmt::join(usable, ", "));
  }
  if (holds_intensities(*plus))
    context.warn("{}: taking F = sqrt(I), and 0 where I is negative", name);
  return *chosen;
}

// By their labels, or else the only three of their type.
std::array<const Column*, 3> index_columns_of(const gemmi::Mtz& mtz, const std::string& name) {
  std::vector<const Column*> of_type;
  for (const Column& column : mtz.columns) {
    if (column.type == 'H') of_type.push_back(&column);
  }
  std::array<const Column*, 3> found{};
  for (const Column* column : of_type) {
    const std::size_t axis = std::string_view("hkl").find(gemmi::to_lower(column->label));
    if (column->label.size() == 1 && axis < 3 && found.at(axis) == nullptr) found.at(axis) = column;
  }
  if (std::count(found.begin(), found.end(), nullptr) == 0) return found;
  if (of_type.size() != 3) reject("{} lacks the columns H, K and L", name);
  return {of_type[0], of_type[1], of_type[2]};
}

// NaN where the value is missing.
double amplitude_in(const Column& column, std::size_t row) {
  const double value = column[row];
  if (!std::isfinite(value) || value == column.parent->valm) return NAN;
  return holds_intensities(column) ? std::sqrt(std::max(value, 0.0)) : value;
}

// gemmi allocates what the NCOL record claims before it reads any of it.
void require_room_for_claims(const std::string& name, const std::string& content) {
  constexpr std::size_t kRecordBytes = 80;
  for (std::size_t place = content.find("NCOL"); place != std::string::npos;
       place = content.find("NCOL", place + 1)) {
    std::istringstream record(content.substr(place + 4, kRecordBytes - 4));
    double columns = 0;
    double rows = 0;
    double batches = 0;
    record >> columns >> rows >> batches;
    if (sizeof(float) * columns * std::abs(rows) + kRecordBytes * batches >
        static_cast<double>(content.size())) {
      reject("{} claims {:.0f} rows of {:.0f} columns and {:.0f} batches, more than {} bytes hold",
             name, rows, columns, batches, content.size());
    }
  }
}

gemmi::Mtz load(const std::string& name, const std::string& content) {
  gemmi::Mtz mtz;
  try {
    gemmi::MemoryStream start(content.data(), content.size());
    mtz.read_first_bytes(start);
    if (mtz.header_offset < 1 || mtz.header_offset > std::ssize(content) / 4)
      gemmi::fail("its header lies outside it");
    gemmi::MemoryStream whole(content.data(), content.size());
    mtz.read_stream(whole, true);
  } catch (const std::exception& error) {
    reject("{} is not a readable MTZ file: {}", name, error.what());
  }
  if (!mtz.batches.empty() || mtz.column_with_label("M/ISYM") != nullptr)
    reject("{} is unmerged; merge it first", name);
  if (mtz.columns.size() < 4) reject("{} has no data columns", name);
  return mtz;
}

// One operator for each rotation: of the SYMM records, or else of the group's name.
std::vector<gemmi::Op> rotations_of(const gemmi::Mtz& mtz, const std::string& name) {
  if (!mtz.symops.empty()) return gemmi::split_centering_vectors(mtz.symops).sym_ops;
  if (mtz.spacegroup == nullptr) reject("{} has no known space group", name);
  return mtz.spacegroup->operations().sym_ops;
}

// In merged data, the rows of equivalent indices agree, if there are any.
class RepeatFinder {
 public:
  explicit RepeatFinder(std::string file_name) : file_name_(std::move(file_name)) {}

  void add(const std::vector<Miller>& equivalents, double amplitude) {
    if (std::isnan(amplitude)) return;
    const Miller index = *std::max_element(equivalents.begin(), equivalents.end());
    const double earlier = amplitudes_.try_emplace(index, amplitude).first->second;
    if (std::abs(amplitude - earlier) <= 1e-3 * (1 + std::abs(earlier))) return;
    reject("{} is unmerged: it has ({}) more than once, with other values; merge it first",
           file_name_, fmt::join(index, ", "));
  }

 private:
  std::string file_name_;
  std::map<Miller, double> amplitudes_;
};

}  // namespace

MtzAmplitudes read_mtz(const InputFile& file, const std::vector<std::string>& labels,
                       InputContext& context) {
  const std::string name = file.path.string();
  // The header comes last, and gemmi takes as much of it as there is.
  if (file.content.rfind(fmt::format("{:80}", "END")) == std::string::npos) {
    reject("{} is cut short: its MTZ header has no end", name);
  }
  require_room_for_claims(name, file.content);
  const gemmi::Mtz mtz = load(name, file.content);
  const FriedelColumns columns = choose_columns(mtz, labels, name, context);
  const std::array<const Column*, 3> axes = index_columns_of(mtz, name);
  const std::vector<gemmi::Op> rotations = rotations_of(mtz, name);
  RepeatFinder repeats(name);

  // Amplitudes inferred by Friedel's law go first, so that any that the file states replace them.
  std::vector<Reflection> inferred;
  std::vector<Reflection> stated;
  for (std::size_t row = 0; row < static_cast<std::size_t>(mtz.nreflections); ++row) {
    Miller listed{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double value = (*axes.at(axis))[row];
      limits::require(std::abs(value), limits::kIndex, name + ": an index");
      listed.at(axis) = static_cast<int>(std::lround(value));
    }
    std::vector<Miller> equivalents;
    equivalents.reserve(rotations.size());
    for (const gemmi::Op& rotation : rotations)
      equivalents.push_back(rotation.apply_to_hkl(listed));
    const double plus = amplitude_in(*columns.plus, row);
    const double minus = columns.minus == columns.plus ? NAN : amplitude_in(*columns.minus, row);
    repeats.add(equivalents, plus);
    for (const Miller& index : equivalents) {
      const auto add = [&](const Miller& own, const Miller& mate, double amplitude) {
        if (std::isnan(amplitude)) return;
        stated.push_back({own, amplitude});
        inferred.push_back({mate, amplitude});
      };
      const Miller opposite{-index[0], -index[1], -index[2]};
      add(opposite, index, minus);
      add(index, opposite, plus);
    }
  }
  if (stated.empty()) reject("{}: every value of {} is missing", name, columns.plus->label);
  inferred.insert(inferred.end(), stated.begin(), stated.end());

  const gemmi::UnitCell& cell = mtz.get_cell(columns.plus->dataset_id);
  return {std::move(inferred),
          cell_in_radians({cell.a, cell.b, cell.c, cell.alpha, cell.beta, cell.gamma})};
}

}  // namespace braggbench
