#include "experiment/structure/stated_symmetry.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include <gemmi/symmetry.hpp>
#include <gemmi/util.hpp>

#include "formats/text/text_table.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

using OperatorSet = std::set<gemmi::Op>;  // with translations in [0, 1)

constexpr std::size_t kMostListedOperators = 1536;  // eight cells of the largest group

bb_operator as_operator(gemmi::Op op) {
  op.wrap();
  bb_operator operation{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column)
      operation.matrix[row][column] = 1.0 * op.rot[row][column] / gemmi::Op::DEN;
    operation.shift[row] = 1.0 * op.tran[row] / gemmi::Op::DEN;
  }
  return operation;
}

Symmetry tabulated(const gemmi::SpaceGroup& group) {
  Symmetry symmetry{group.xhm(), {}};
  for (const gemmi::Op& op : group.operations()) symmetry.operators.push_back(as_operator(op));
  return symmetry;
}

OperatorSet set_of(const gemmi::GroupOps& group) {
  OperatorSet all;
  for (gemmi::Op op : group) all.insert(op.wrap());
  return all;
}

// gemmi reads only fractions, so 0.5 and 0.3333 become 12/24 and 8/24.
std::optional<gemmi::Op> parse_operator(const std::string& text) {
  constexpr std::string_view kNumber = "0123456789.";
  std::string with_fractions;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_not_of(kNumber, start), text.size());
    const std::string word = text.substr(start, std::max<std::size_t>(end - start, 1));
    const double parts = end == start ? 0 : gemmi::Op::DEN * parse_number(word).value_or(NAN);
    if (!(parts < 1000 && std::abs(parts - std::round(parts)) < 0.1)) return std::nullopt;
    const bool is_decimal = word.find('.') != std::string::npos;
    with_fractions += is_decimal ? fmt::format("{:.0f}/{}", parts, int{gemmi::Op::DEN}) : word;
    start += word.size();
  }
  try {
    gemmi::Op op = gemmi::parse_triplet(with_fractions);
    for (const auto& row : op.rot) {
      const auto is_no_small_integer = [](int part) {
        return part % gemmi::Op::DEN != 0 || std::abs(part) > 9 * gemmi::Op::DEN;
      };
      if (std::any_of(row.begin(), row.end(), is_no_small_integer)) return std::nullopt;
    }
    return op.wrap();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// The tables' spelling of P2(1)/c, P2_1/c, Cmce, Fd-3m Z, R-3m H and the like.
std::string modern_spelling(std::string name) {
  std::erase_if(name, [](char letter) { return letter == '(' || letter == ')' || letter == '_'; });
  name = gemmi::trim_str(name);
  for (const auto& [ending, setting] :
       {std::pair{" S", ":1"}, {" Z", ":2"}, {" H", ":H"}, {" R", ":R"}}) {
    if (name.ends_with(ending) && name.find(':') == std::string::npos)
      name.replace(name.size() - 2, 2, setting);
  }
  std::string compact = gemmi::to_lower(name);
  std::erase(compact, ' ');
  for (const auto& [with_e, older] : {std::pair{"aem2", "Abm2"},
                                      {"aea2", "Aba2"},
                                      {"cmce", "Cmca"},
                                      {"cmme", "Cmma"},
                                      {"ccce", "Ccca"}}) {
    if (compact.starts_with(with_e)) return older + compact.substr(4);
  }
  // Cubic groups once had no bar over the 3 that follows a mirror or glide plane.
  if (compact.size() > 2 && compact[2] == '3' &&
      std::string_view("mnad").find(compact[1]) != std::string_view::npos)
    return compact.insert(2, "-");
  return name;
}

const gemmi::SpaceGroup* group_named(const std::string& name, const std::array<double, 6>& cell) {
  return gemmi::find_spacegroup_by_name(modern_spelling(name), cell[3], cell[5]);
}

const gemmi::SpaceGroup& group_of_name(const StatedSymmetry& stated,
                                       const std::array<double, 6>& cell,
                                       const std::string& source) {
  if (stated.name.empty()) reject("{} names no space group; give one with --space-group", source);
  const gemmi::SpaceGroup* group = group_named(stated.name, cell);
  if (group == nullptr) reject("{}: the space group '{}' is unknown", source, stated.name);
  if (group->ext != '1' || modern_spelling(stated.name).find(':') != std::string::npos)
    return *group;

  OperatorSet hinted;
  for (const std::string& text : stated.origin_hints)
    hinted.insert(parse_operator(text).value_or(gemmi::Op::identity()));
  for (const char choice : {'1', '2'}) {
    const std::string name = fmt::format("{}:{}", group->hm, choice);
    const gemmi::SpaceGroup& setting = gemmi::get_spacegroup_by_name(name);
    if (stated.origin_choice == choice || hinted == set_of(setting.operations())) return setting;
  }
  reject(
      "{0}: the space group {1} has two origins, and nothing says which is meant; write "
      "'{1}:1' or '{1}:2', in the file or after --space-group",
      source, group->hm);
}

OperatorSet operators_of_hall_symbol(const std::string& hall, const std::string& source) {
  try {
    return set_of(gemmi::symops_from_hall(hall.c_str()));
  } catch (const std::runtime_error&) {
    reject("{}: the Hall symbol '{:.60}' cannot be read", source, hall);
  }
}

OperatorSet listed_operators(const StatedSymmetry& stated, const std::array<double, 6>& cell,
                             const std::string& source) {
  if (stated.operators.size() > kMostListedOperators)
    reject("{}: its symmetry operators are over the limit of {}", source, kMostListedOperators);
  OperatorSet listed{gemmi::Op::identity()};
  for (const std::string& text : stated.operators) {
    const std::optional<gemmi::Op> op = parse_operator(text);
    if (!op) reject("{}: '{:.60}' is not a symmetry operator", source, text);
    listed.insert(*op);
  }
  // Some programs list each rotation once, and leave the centring to the name.
  if (const gemmi::SpaceGroup* named = group_named(stated.name, cell)) {
    const gemmi::GroupOps group = named->operations();
    OperatorSet centred;
    for (const gemmi::Op& op : listed) {
      for (const gemmi::Op::Tran& centring : group.cen_ops)
        centred.insert(op.add_centering(centring));
    }
    if (listed.size() == group.sym_ops.size() &&
        centred.size() == static_cast<std::size_t>(group.order()))
      listed = centred;
  }
  for (const gemmi::Op& first : listed) {
    for (const gemmi::Op& second : listed) {
      if (listed.contains(first * second)) continue;
      reject("{}: its symmetry operators are no group, since they lack {}", source,
             (first * second).triplet());
    }
  }
  return listed;
}

}  // namespace

Symmetry resolve_symmetry(const StatedSymmetry& stated, const std::array<double, 6>& cell,
                          const std::string& source) {
  if (stated.operators.empty() && stated.hall.empty())
    return tabulated(group_of_name(stated, cell, source));
  const OperatorSet operators = stated.operators.empty()
                                    ? operators_of_hall_symbol(stated.hall, source)
                                    : listed_operators(stated, cell, source);
  for (const gemmi::SpaceGroup& group : gemmi::spacegroup_tables::main) {
    if (set_of(group.operations()) == operators) return tabulated(group);
  }
  Symmetry symmetry{"", {as_operator(gemmi::Op::identity())}};
  for (const gemmi::Op& op : operators) {
    if (op != gemmi::Op::identity()) symmetry.operators.push_back(as_operator(op));
  }
  return symmetry;
}

std::vector<bb_operator> operators_of_group(int number) {
  return tabulated(gemmi::get_spacegroup_by_number(number)).operators;
}

}  // namespace braggbench
