// The PDB format, by its fixed columns. Columns count from 0 here, and from 1 in the format's
// guide.
#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

#include "experiment/structure/coordinates.hpp"
#include "formats/text/text_table.hpp"
#include "support/units.hpp"

namespace braggbench {
namespace {

constexpr std::size_t kRecordColumns = 80;

// One line, padded to its full width.
class PdbRecord {
 public:
  PdbRecord(std::string line, std::size_t number, const std::string& file_name)
      : text_(std::move(line)), number_(number), file_name_(file_name), length_(text_.size()) {
    text_.resize(std::max(length_, kRecordColumns), ' ');
    kind_ = text_.substr(0, 6);
    std::transform(kind_.begin(), kind_.end(), kind_.begin(),
                   [](unsigned char letter) { return std::toupper(letter); });
  }

  // A number or a blank may follow the keyword, but no letter.
  [[nodiscard]] bool is(std::string_view keyword) const {
    return kind_.starts_with(keyword) &&
           (keyword.size() == 6 ||
            std::isalpha(static_cast<unsigned char>(kind_[keyword.size()])) == 0);
  }
  [[nodiscard]] bool is_atom() const { return is("ATOM") || is("HETATM"); }
  [[nodiscard]] std::size_t length() const { return length_; }
  [[nodiscard]] const std::string& text() const { return text_; }

  [[nodiscard]] std::string field(std::size_t start, std::size_t width) const {
    std::string text = text_.substr(start, width);
    text.erase(text.find_last_not_of(" \t") + 1);
    return text.erase(0, text.find_first_not_of(" \t"));
  }

  [[nodiscard]] std::optional<double> optional_number(std::size_t start, std::size_t width,
                                                      std::string_view meaning) const {
    if (field(start, width).empty()) return std::nullopt;
    return number(start, width, meaning);
  }

  [[nodiscard]] double number(std::size_t start, std::size_t width,
                              std::string_view meaning) const {
    if (text_.find('\t') < std::min<std::size_t>(text_.find_last_not_of(" \t"), 66))
      refuse("has a tab, but PDB has fixed columns");
    std::string digits = field(start, width);
    std::replace(digits.begin(), digits.end(), ',', '.');
    const std::optional<double> value = parse_number(digits);
    if (!value || !std::isfinite(*value))
      refuse(fmt::format("has '{}' for {} (have its columns overflowed?)", field(start, width),
                         meaning));
    return *value;
  }

  // Old entries end each line with their code and its number, where the element now stands.
  void drop_line_number(std::string_view entry_code) {
    const auto is_digit = [&](std::size_t column) {
      return text_[column] >= '0' && text_[column] <= '9';
    };
    const bool has_code = !entry_code.empty() && field(72, 4) == entry_code;
    const bool has_number = is_digit(79) && (is_digit(78) || text_[78] == ' ');
    if (has_number && (has_code || is_digit(77) || field(76, 2).empty()))
      text_.replace(72, 8, 8, ' ');
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    reject("{}: line {} {}", file_name_, number_, fault);
  }

 private:
  std::string text_;
  std::string kind_;
  std::size_t number_;
  const std::string& file_name_;
  std::size_t length_;
};

class PdbReader {
 public:
  explicit PdbReader(std::string file_name) : file_name_(std::move(file_name)) {}

  Coordinates read(const std::string& text) {
    std::istringstream lines(text);
    std::size_t line_number = 0;
    for (std::string line; std::getline(lines, line);) {
      PdbRecord record(std::move(line), ++line_number, file_name_);
      record.drop_line_number(entry_code_);
      if (record.is_atom() && lines.eof()) refuse_half_a_line(record);
      if (is_in_first_model_) {
        read_in_first_model(record);
      } else {
        read_after_first_model(record);
      }
    }
    refuse_missing_end();
    name_elements();
    return std::move(found_);
  }

 private:
  struct UnnamedAtom {
    std::size_t site;
    std::string name;  // with its four columns
    std::string residue;
  };

  void read_in_first_model(const PdbRecord& record) {
    const bool has_atoms = !found_.sites.empty();
    if (has_atoms && found_.cell && record.is("CRYST1")) {  // the next frame of a trajectory
      is_in_first_model_ = false;
      has_end_ = is_between_models_ = true;
      return;
    }
    if (record.is_atom()) read_atom(record);
    if (record.is("ANISOU") && has_atoms) read_tensor(record);
    if (record.is("HEADER")) entry_code_ = record.field(62, 4);
    if (record.is("REMARK")) read_remark(record);
    read_frame(record);
    if (record.is("HEADER") || record.is("MODEL")) promises_end_ = true;
    if (record.is("TER")) ends_within_chain_ = false;
    if (record.is("MASTER")) check_count(record);
    if (has_atoms && (record.is("MASTER") || record.is("CONECT"))) has_end_ = true;
    if (has_atoms && (record.is("END") || record.is("ENDMDL") || record.is("MODEL"))) {
      is_in_first_model_ = false;
      has_end_ = true;
      read_after_first_model(record);
    }
  }

  // Further atoms must be another model: one that is announced, or that starts as the first did.
  void read_after_first_model(const PdbRecord& record) {
    if (!found_.cell || record.is("MTRIX")) read_frame(record);
    if (record.is("END") || record.is("ENDMDL")) is_between_models_ = true;
    if (!record.is("MODEL") && !(record.is_atom() && is_between_models_)) return;
    if (record.is_atom() && record.field(12, 15) != first_atom_) {
      record.refuse(
          "has an atom after END, ENDMDL or a second CRYST1 that starts no further model. Remove "
          "that record to "
          "count such atoms, or remove the atoms");
    }
    ++found_.model_count;
    is_between_models_ = false;
  }

  void read_atom(const PdbRecord& record) {
    if (record.length() < 54 && record.text().find('\t') == std::string::npos)
      record.refuse("is cut short");
    constexpr std::string_view kMeaning = "a position, occupancy or B factor";
    Site site;
    site.label =
        fmt::format("{} of {} {}", record.field(12, 4), record.field(17, 3), record.field(21, 6));
    for (int axis = 0; axis < 3; ++axis)
      site.position_A[axis] = record.number(30 + 8 * axis, 8, kMeaning);
    site.occupancy = record.optional_number(54, 6, kMeaning);
    site.b_A2 = record.optional_number(60, 6, kMeaning);
    std::string symbol = record.field(76, 4);
    std::erase(symbol, ' ');
    if (!symbol.empty() && std::isalpha(static_cast<unsigned char>(symbol.front())) != 0) {
      site.ion = ion_of_symbol(symbol);
    } else {
      unnamed_.push_back({found_.sites.size(), record.text().substr(12, 4), record.field(17, 3)});
    }
    if (found_.sites.empty()) first_atom_ = record.field(12, 15);
    found_.sites.push_back(std::move(site));
    last_atom_length_ = record.length();
    ends_within_chain_ = record.is("ATOM");
  }

  void read_tensor(const PdbRecord& record) {
    std::array<double, 6> u_A2{};
    for (std::size_t n = 0; n < 6; ++n)
      u_A2[n] = record.number(28 + 7 * n, 7, "an element of U") / 1e4;
    found_.sites.back().u_A2 = symmetric_tensor(u_A2);
  }

  // The cell, and the matrices that refer to it.
  void read_frame(const PdbRecord& record) {
    if (record.is("CRYST1")) read_cell(record);
    const int row = record.text()[5] - '1';
    if (row < 0 || row > 2) return;
    const auto read_row = [&](Eigen::Affine3d& motion, std::string_view meaning) {
      for (int column = 0; column < 3; ++column)
        motion(row, column) = record.number(10 + 10 * column, 10, meaning);
      motion(row, 3) = record.number(40, 15, meaning);
    };
    const Eigen::Affine3d nothing(Matrix3d::Zero());
    if (record.is("SCALE")) {
      if (!found_.to_fractional) found_.to_fractional = nothing;
      read_row(*found_.to_fractional, "the SCALE matrix");
    }
    const bool copy_is_in_file = record.text()[59] == '1';
    if (record.is("MTRIX") && !copy_is_in_file)
      read_row(found_.copies.try_emplace(record.text().substr(7, 3), nothing).first->second,
               "an NCS operator");
  }

  void read_cell(const PdbRecord& record) {
    std::array<double, 6> cell{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      cell[axis] = record.number(6 + 9 * axis, 9, "a cell parameter");
      cell[3 + axis] = record.number(33 + 7 * axis, 7, "a cell parameter");
    }
    found_.cell = cell_in_radians(cell);
    // A symbol such as P 42/n b c :2 runs past its 11 columns.
    constexpr std::size_t kStart = 55;
    const std::size_t colon = record.text().find(':', kStart);
    found_.symmetry.name = record.field(kStart, colon <= kStart + 11 ? colon + 2 - kStart : 11);
  }

  void read_remark(const PdbRecord& record) {
    const std::string number = record.field(7, 3);
    if (number == "290" && record.field(15, 6).ends_with("555") && record.field(10, 5).empty())
      found_.symmetry.origin_hints.push_back(record.field(21, 49));
    const std::size_t colon = record.text().find(':');
    if (number != "3" || colon == std::string::npos || colon < 10) return;
    for (const char* kind :
         {"PROTEIN ATOMS", "NUCLEIC ACID ATOMS", "HETEROGEN ATOMS", "SOLVENT ATOMS"}) {
      if (record.field(10, colon - 10) == kind)
        refined_atoms_ += parse_number(record.field(colon + 1, 20)).value_or(0);
    }
  }

  // People remove waters and chains, and leave MASTER as it was. Their last chain is still whole.
  void check_count(const PdbRecord& master) const {
    const double stated = parse_number(master.field(50, 5)).value_or(0);
    if (ends_within_chain_ && stated > static_cast<double>(found_.sites.size())) {
      reject(
          "{} is cut short: it stops within a chain, after {} of the {} atoms that its MASTER "
          "record counts. If it is whole, remove that record",
          file_name_, found_.sites.size(), stated);
    }
  }

  // For an atom on the last line, which has no line ending.
  void refuse_half_a_line(const PdbRecord& atom) const {
    const std::size_t length = atom.length();
    const bool ends_with_a_field = length == 54 || length == 60 || length == 66 || length >= 78;
    const bool is_whole = found_.sites.empty()
                              ? ends_with_a_field
                              : length >= std::min<std::size_t>(last_atom_length_, 78);
    if (is_in_first_model_ && !is_whole) atom.refuse("is cut short");
  }

  // Many programs write no END, but those that write a HEADER or MODEL do.
  void refuse_missing_end() const {
    if (has_end_ || found_.sites.empty()) return;
    if (refined_atoms_ > static_cast<double>(found_.sites.size())) {
      reject("{} is cut short: it has no END, and {} of the {} atoms that its REMARK 3 counts",
             file_name_, found_.sites.size(), refined_atoms_);
    }
    if (promises_end_)
      reject("{} seems cut short: it has a HEADER or MODEL, but no END. If it is whole, add one",
             file_name_);
  }

  void name_elements() {
    const bool is_aligned =
        std::none_of(unnamed_.begin(), unnamed_.end(),
                     [](const UnnamedAtom& atom) { return starts_in_wrong_column(atom.name); });
    for (const UnnamedAtom& atom : unnamed_) {
      Site& site = found_.sites[atom.site];
      site.ion.atomic_number = element_from_name(atom.name, atom.residue, is_aligned);
      if (site.ion.atomic_number != 0) continue;
      reject("{}: atom {} has no element in columns 77 and 78, and its name does not settle it",
             file_name_, site.label);
    }
    found_.elements_from_names = unnamed_.size();
  }

  std::string file_name_;
  Coordinates found_;
  std::vector<UnnamedAtom> unnamed_;
  std::string entry_code_;
  std::string first_atom_;
  std::size_t last_atom_length_ = 0;
  double refined_atoms_ = 0;
  bool is_in_first_model_ = true;
  bool is_between_models_ = false;
  bool promises_end_ = false;
  bool has_end_ = false;
  bool ends_within_chain_ = false;
};

}  // namespace

Coordinates read_pdb(const std::string& text, const std::string& file_name) {
  return PdbReader(file_name).read(text);
}

}  // namespace braggbench
