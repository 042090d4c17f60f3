#include "formats/refl_table.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include <msgpack/adaptor/int.hpp>
#include <msgpack/adaptor/string.hpp>
#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>

#include "support/limits.hpp"

namespace braggbench {
namespace {

static_assert(std::endian::native == std::endian::little, "columns are raw little-endian arrays");

constexpr std::string_view kReflTag = "dials::af::reflection_table";
constexpr std::string_view kShoeboxType = "Shoebox<>";
constexpr int kNewestReflVersion = 2;

// 0 for any other type.
std::size_t element_bytes_of(std::string_view type) {
  static const std::map<std::string_view, std::size_t> bytes{
      {"bool", 1},          {"int", 4},           {"std::size_t", 8},
      {"double", 8},        {"vec2<double>", 16}, {"vec3<double>", 24},
      {"mat3<double>", 72}, {"int6", 24},         {"cctbx::miller::index<>", 12}};
  return bytes.contains(type) ? bytes.at(type) : 0;
}

// Each has its panel, its box and a byte. If that is 1 or 2, each voxel then has a float of data,
// a mask of four bytes or of one, and a float of background.
std::vector<std::size_t> find_shoeboxes(std::string_view bytes, std::uint64_t row_count) {
  constexpr std::size_t kHeadBytes = 4 + sizeof(refl::Box) + 1;
  std::vector<std::size_t> starts{0};
  while (starts.size() <= row_count) {
    const std::string_view rest = bytes.substr(starts.back());
    if (rest.size() < kHeadBytes) throw msgpack::type_error();
    refl::Box box{};
    rest.copy(reinterpret_cast<char*>(box.data()), sizeof box, 4);
    const char form = rest[kHeadBytes - 1];
    double size = form == 0 ? 0 : form == 1 ? 12 : 9;
    for (std::size_t axis = 0; axis < 3; ++axis)
      size *= 1.0 * box.at(2 * axis + 1) - box.at(2 * axis);
    if (size < 0 || size > static_cast<double>(rest.size() - kHeadBytes))
      throw msgpack::type_error();
    starts.push_back(starts.back() + kHeadBytes + static_cast<std::size_t>(size));
  }
  return starts;
}

std::span<const msgpack::object> items_of(const msgpack::object& object, std::size_t count) {
  if (object.type != msgpack::type::ARRAY || object.via.array.size != count)
    throw msgpack::type_error();
  return {object.via.array.ptr, count};
}

std::span<const msgpack::object_kv> members_of(const msgpack::object& object) {
  if (object.type != msgpack::type::MAP) throw msgpack::type_error();
  return {object.via.map.ptr, object.via.map.size};
}

void read_columns(const msgpack::object& data, ReflTable& table) {
  for (const auto& [name, value] : members_of(data)) {
    const auto type = items_of(value, 2)[0].as<std::string>();
    const bool is_shoeboxes = type == kShoeboxType && name.as<std::string>() == "shoebox";
    if (element_bytes_of(type) == 0 && !is_shoeboxes) continue;
    auto bytes = items_of(items_of(value, 2)[1], 2)[1].as<std::string>();
    if (is_shoeboxes) {
      table.shoebox_starts = find_shoeboxes(bytes, table.row_count);
    } else if (bytes.size() != table.row_count * element_bytes_of(type)) {
      throw msgpack::type_error();
    }
    table.columns[name.as<std::string>()] = {type, std::move(bytes)};
  }
}

// What MessagePack's packer writes to.
struct PackedBytes {
  void write(const char* data, std::size_t size) { bytes.append(data, size); }

  std::string bytes;
};

}  // namespace

void ReflTable::append(const ReflTable& other, std::span<const std::uint64_t> rows) {
  version = std::max(version, other.version);
  if (source.empty()) source = other.source;
  for (const auto& [name, from] : other.columns) {
    Column& to = columns.try_emplace(name, Column{from.type, {}}).first->second;
    if (from.type == kShoeboxType) {
      if (shoebox_starts.empty()) shoebox_starts = {0};
      for (const std::uint64_t row : rows) {
        const std::size_t start = other.shoebox_starts.at(row);
        to.bytes.append(from.bytes, start, other.shoebox_starts.at(row + 1) - start);
        shoebox_starts.push_back(to.bytes.size());
      }
      continue;
    }
    const std::size_t size = element_bytes_of(from.type);
    to.bytes.resize(row_count * size);
    for (const std::uint64_t row : rows) to.bytes.append(from.bytes, row * size, size);
  }
  row_count += rows.size();
  for (auto& [name, column] : columns) {
    if (column.type != kShoeboxType) column.bytes.resize(row_count * element_bytes_of(column.type));
  }
}

void ReflTable::append(const ReflTable& other) {
  const auto layout_of = [](const auto& column) {
    return std::tie(column.first, column.second.type);
  };
  if (shoebox_starts.empty() &&
      std::ranges::equal(columns, other.columns, {}, layout_of, layout_of)) {
    version = std::max(version, other.version);
    for (auto& [name, column] : columns) column.bytes += other.columns.at(name).bytes;
    row_count += other.row_count;
    return;
  }
  std::vector<std::uint64_t> rows(other.row_count);
  std::iota(rows.begin(), rows.end(), 0);
  append(other, rows);
}

// [TAG, version, {identifiers: {id: text}, nrows: n, data: {name: [type, [n, bytes]]}}]
ReflTable read_refl(const InputFile& file) {
  ReflTable table;
  table.source = file.path;
  const std::string& bytes = file.content;
  if (bytes.find(kReflTag) > 8) {
    reject("{} is not a DIALS reflection table{}", table.source,
           bytes.starts_with("\x89HDF") ? " in MessagePack, the only form that is read" : "");
  }
  constexpr std::size_t kDeepest = 8;
  const std::size_t most = std::min<std::size_t>(bytes.size(), 1U << 24U);
  const msgpack::unpack_limit limit(most, most, bytes.size(), bytes.size(), 0, kDeepest);
  const auto leave_in_place = [](msgpack::type::object_type, std::size_t, void*) { return true; };
  try {
    const auto root = msgpack::unpack(bytes.data(), bytes.size(), leave_in_place, nullptr, limit);
    const std::span<const msgpack::object> parts = items_of(root.get(), 3);
    table.version = parts[1].as<int>();
    if (table.version > kNewestReflVersion)
      reject("{} is of version {}; only 1 and 2 are read", table.source, table.version);
    std::map<std::string, msgpack::object> members;
    for (const auto& [key, value] : members_of(parts[2])) members[key.as<std::string>()] = value;
    table.row_count = members["nrows"].as<std::uint32_t>();
    if (members.contains("identifiers")) {
      for (const auto& [id, text] : members_of(members["identifiers"]))
        table.identifiers[id.as<std::int32_t>()] = text.as<std::string>();
    }
    read_columns(members["data"], table);
    return table;
  } catch (const msgpack::unpack_error&) {
    reject("{} is damaged or cut short", table.source);
  } catch (const msgpack::type_error&) {
    reject("{} is damaged: it has not the layout of a reflection table", table.source);
  }
}

std::string encode_refl(ReflTable table) {
  PackedBytes packed;
  std::size_t size_bytes = 4096 + 64 * table.identifiers.size();
  for (const auto& [name, column] : table.columns) size_bytes += column.bytes.size();
  packed.bytes.reserve(size_bytes);
  msgpack::packer<PackedBytes> packer(packed);
  const auto pack_text = [&](std::string_view text) {
    packer.pack_str(text.size()).pack_str_body(text.data(), text.size());
  };
  packer.pack_array(3);
  pack_text(kReflTag);
  packer.pack_int(table.version).pack_map(3);
  pack_text("identifiers");
  packer.pack_map(table.identifiers.size());
  for (const auto& [id, identifier] : table.identifiers) {
    packer.pack_int(id);
    pack_text(identifier);
  }
  pack_text("nrows");
  packer.pack_uint64(table.row_count);
  pack_text("data");
  packer.pack_map(table.columns.size());
  for (auto& [name, column] : table.columns) {
    const std::string bytes = std::move(column.bytes);
    limits::require(static_cast<double>(bytes.size()), UINT32_MAX, "bytes in a column of a .refl");
    pack_text(name);
    packer.pack_array(2);
    pack_text(column.type);
    packer.pack_array(2).pack_uint64(table.row_count);
    packer.pack_bin(bytes.size()).pack_bin_body(bytes.data(), bytes.size());
  }
  return std::move(packed.bytes);
}

}  // namespace braggbench
