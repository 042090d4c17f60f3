#include "formats/hdf5/hdf5_fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5.h>

#include "support/limits.hpp"

namespace braggbench::hdf5 {
namespace {

// Without this, HDF5 would round or clip a number that does not fit, and say nothing.
Handle lossless_transfer() {
  Handle transfer(H5Pcreate(H5P_DATASET_XFER));
  const auto refuse = [](H5T_conv_except_t, hid_t, hid_t, void*, void*, void*) {
    return H5T_CONV_ABORT;
  };
  checked(H5Pset_type_conv_cb(transfer.id(), refuse, nullptr));
  return transfer;
}

}  // namespace

std::string_view Field::numpy_type() const {
  constexpr std::array<std::string_view, 5> kNames{"float64", "uint8", "int32", "uint32", "uint64"};
  return kNames.at(values.index());
}

std::span<const std::byte> Field::bytes() const {
  return std::visit(
      [&](const auto* first) { return std::as_bytes(std::span(first, element_count(shape))); },
      values);
}

FieldSink sink_into(const Node& group) {
  using Groups = std::map<std::filesystem::path, Node>;
  return [group, made = std::make_shared<Groups>()](const Field& field) {
    std::filesystem::path above;
    for (const std::filesystem::path& name : std::filesystem::path(field.path).parent_path()) {
      if (above /= name; !made->contains(above)) made->emplace(above, group.add_group(above));
    }
    std::visit([&](const auto* first) { group.add(field.path, first, field.shape); }, field.values);
  };
}

bool FieldReader::has(const std::string& name) const {
  return H5Lexists(file_.id(), (path_ + name).c_str(), H5P_DEFAULT) > 0;
}

Handle FieldReader::open(const std::string& name) const {
  const hid_t dataset = H5Dopen2(file_.id(), (path_ + name).c_str(), H5P_DEFAULT);
  if (dataset < 0) reject("there is no dataset {}{}", path_, name);
  return Handle(dataset);
}

std::string FieldReader::text(const char* name) const {
  const Handle dataset = open(name);
  const Handle type(H5Dget_type(dataset.id()));
  if (H5Tget_class(type.id()) != H5T_STRING || element_count(dataset) != 1) {
    reject("{}{} must be one string", path_, name);
  }
  if (H5Tis_variable_str(type.id()) <= 0) {
    const std::size_t bytes = H5Tget_size(type.id());
    limits::require(static_cast<double>(bytes), limits::kStoredArrayBytes,
                    fmt::format("bytes in {}{}", path_, name));
    std::string text(bytes, '\0');
    checked(H5Dread(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
    return text.substr(0, text.find('\0'));
  }
  char* characters = nullptr;
  checked(H5Dread(dataset.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                  static_cast<void*>(&characters)));
  std::string text = characters == nullptr ? "" : characters;
  H5free_memory(characters);
  return text;
}

std::uint64_t FieldReader::length_of(const char* name, std::size_t row_bytes) const {
  const Shape shape = shape_of(open(name));
  if (shape.empty()) reject("{}{} must be a list", path_, name);
  limits::require(static_cast<double>(shape.front()) * static_cast<double>(row_bytes),
                  limits::kStoredArrayBytes, fmt::format("bytes in {}{}", path_, name));
  return shape.front();
}

template <class Number>
void FieldReader::read(const std::string& name, const Shape& shape, Number* numbers,
                       Infinity infinity) const {
  const Handle dataset = open(name);
  if (const Shape found = shape_of(dataset); found != shape) {
    reject("{}{} has the shape ({}), not ({})", path_, name, fmt::join(found, ", "),
           fmt::join(shape, ", "));
  }
  const std::uint64_t count = element_count(shape);
  if (count == 0) return;
  if (H5Dread(dataset.id(), type_of<Number>(), H5S_ALL, H5S_ALL, lossless_transfer().id(),
              numbers) < 0) {
    reject("{}{} is damaged, or holds what does not fit its type", path_, name);
  }
  if constexpr (std::is_floating_point_v<Number>) {
    const auto is_usable = [&](double number) {
      return infinity == Infinity::allowed ? !std::isnan(number) : std::isfinite(number);
    };
    if (!std::all_of(numbers, numbers + count, is_usable))
      reject("{}{} holds NaN or infinity", path_, name);
  }
}

template void FieldReader::read(const std::string&, const Shape&, double*, Infinity) const;
template void FieldReader::read(const std::string&, const Shape&, std::uint8_t*, Infinity) const;
template void FieldReader::read(const std::string&, const Shape&, std::int32_t*, Infinity) const;
template void FieldReader::read(const std::string&, const Shape&, std::uint32_t*, Infinity) const;
template void FieldReader::read(const std::string&, const Shape&, std::uint64_t*, Infinity) const;

FieldReader::AnyNumbers FieldReader::any_numbers(const std::string& name) const {
  const Handle dataset = open(name);
  const auto count = static_cast<double>(element_count(dataset));
  limits::require(count * sizeof(double), limits::kStoredArrayBytes,
                  fmt::format("bytes in {}{}", path_, name));
  const Handle type(H5Dget_type(dataset.id()));
  AnyNumbers numbers{std::vector<double>(static_cast<std::size_t>(std::max(count, 0.0))),
                     H5Tget_class(type.id()) == H5T_FLOAT && H5Tget_size(type.id()) <= 4};
  if (count > 0 && H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                           numbers.values.data()) < 0) {
    reject("{}{} is damaged, or holds no plain numbers", path_, name);
  }
  return numbers;
}

}  // namespace braggbench::hdf5
