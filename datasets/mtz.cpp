#include "datasets/mtz.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gemmi/mtz.hpp>

#include "datasets/flags.hpp"
#include "datasets/limits.hpp"

namespace braggbench {
namespace {

using Column = gemmi::Mtz::Column;

struct FriedelColumns {
  const Column* plus;
  const Column* minus;  // the same column if there is no pair
};

bool holds_intensities(const Column& column) { return column.type == 'J' || column.type == 'K'; }

std::vector<std::string> labels_of(const gemmi::Mtz& mtz, std::string_view types) {
  std::vector<std::string> labels;
  for (const Column& column : mtz.columns) {
    if (types.find(column.type) != std::string_view::npos) labels.push_back(column.label);
  }
  return labels;
}

// MTZ column types: G and K are anomalous amplitudes and intensities, F and J their means.
std::vector<std::string> default_labels(const gemmi::Mtz& mtz) {
  for (const std::string_view type : {"G", "F", "K", "J"}) {
    std::vector<std::string> labels = labels_of(mtz, type);
    const std::size_t wanted = type == "G" || type == "K" ? 2 : 1;
    if (labels.size() < wanted) continue;
    labels.resize(wanted);
    if (labels.back().find('+') != std::string::npos) std::swap(labels.front(), labels.back());
    return labels;
  }
  return {};
}

FriedelColumns choose_columns(const gemmi::Mtz& mtz, std::vector<std::string> labels,
                              const std::string& name, InputContext& context) {
  const std::vector<std::string> usable = labels_of(mtz, "GFKJ");
  if (labels.empty()) {
    labels = default_labels(mtz);
    if (labels.empty()) reject("{} has no column of amplitudes or intensities", name);
    if (usable.size() > labels.size()) {
      context.warn("{}: using {} of the columns {}; --mtz-columns chooses", name,
                   fmt::join(labels, ","), fmt::join(usable, ", "));
    }
  }
  if (labels.size() > 2) reject("--mtz-columns takes one label, or those of F(+) and F(-)");
  for (const std::string& label : labels) {
    if (std::find(usable.begin(), usable.end(), label) == usable.end()) {
      reject("{} has no amplitudes or intensities labelled {}, only {}", name, label,
             fmt::join(usable, ", "));
    }
  }
  const FriedelColumns columns{mtz.column_with_label(labels.front()),
                               mtz.column_with_label(labels.back())};
  if (holds_intensities(*columns.plus)) {
    context.warn("{}: taking F = sqrt(I), and 0 where I is negative", name);
  }
  return columns;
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

gemmi::Mtz load(const std::string& name) {
  gemmi::Mtz mtz;
  try {
    mtz = gemmi::read_mtz_file(name);
  } catch (const std::exception& error) {
    reject("{} is not a readable MTZ file: {}", name, error.what());
  }
  if (!mtz.batches.empty()) reject("{} is unmerged; merge it first", name);
  if (mtz.spacegroup == nullptr) reject("{} has no known space group", name);
  if (mtz.columns.size() < 4) reject("{} has no data columns", name);
  return mtz;
}

}  // namespace

MtzAmplitudes read_mtz(const InputFile& file, const std::vector<std::string>& labels,
                       InputContext& context) {
  const std::string name = file.path.string();
  // gemmi opens it again, and a pipe's bytes are gone by then.
  if (!std::filesystem::is_regular_file(file.path))
    reject("{} is a pipe or a device, and MTZ can be read only from a file", name);
  // The header comes last, and gemmi takes as much of it as there is.
  if (file.content.rfind(fmt::format("{:80}", "END")) == std::string::npos) {
    reject("{} is cut short: its MTZ header has no end", name);
  }
  require_room_for_claims(name, file.content);
  const gemmi::Mtz mtz = load(name);
  const FriedelColumns columns = choose_columns(mtz, labels, name, context);
  const gemmi::GroupOps group = mtz.spacegroup->operations();

  // Amplitudes inferred by Friedel's law go first, so that any that the file states replace them.
  std::vector<Reflection> inferred;
  std::vector<Reflection> stated;
  for (std::size_t row = 0; row < static_cast<std::size_t>(mtz.nreflections); ++row) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      limits::require(std::abs(mtz.columns[axis][row]), limits::kIndex, name + ": an index");
    }
    const double plus = amplitude_in(*columns.plus, row);
    const double minus = columns.minus == columns.plus ? NAN : amplitude_in(*columns.minus, row);
    for (const gemmi::Op& operation : group.sym_ops) {
      const Miller index = operation.apply_to_hkl(mtz.get_hkl(row * mtz.columns.size()));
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
