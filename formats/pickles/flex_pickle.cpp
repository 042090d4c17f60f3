#include "formats/pickles/flex_pickle.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "formats/pickles/pickle.hpp"
#include "support/limits.hpp"

namespace braggbench {
namespace {

constexpr std::string_view kFlexGrid = "scitbx_array_family_flex_ext.grid";
// Python 3 writes bytes as a call of this, up to protocol 2.
constexpr std::string_view kEncodeText = "_codecs.encode";
// A tuple may hold one array many times, so its size is not bounded by the file's.
constexpr double kRepeatedFlexBytes = 1 << 27;

std::optional<FlexArray::Type> flex_type_of(std::string_view name) {
  if (name == "scitbx_array_family_flex_ext.bool") return FlexArray::Type::boolean;
  if (name == "scitbx_array_family_flex_ext.int") return FlexArray::Type::integer;
  if (name == "scitbx_array_family_flex_ext.double" || name == "scitbx_array_family_flex_ext.float")
    return FlexArray::Type::real;
  return std::nullopt;
}

bool is_flex_name(std::string_view name) {
  return name == kFlexGrid || name == kEncodeText || flex_type_of(name).has_value();
}

[[noreturn]] void reject_flex_array() { reject("an array in it is damaged"); }

// A number starts with a byte that has its sign in the top bit, and its length in the others.
// Digits to the base 256 follow.
class FlexElements {
 public:
  explicit FlexElements(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }

  double next(FlexArray::Type type) {
    if (type == FlexArray::Type::boolean) return boolean();
    return type == FlexArray::Type::integer ? integer() : real();
  }

  // The lowest digit is first.
  double integer() {
    const auto [sign, digits] = number();
    double value = 0;
    for (std::size_t n = digits.size(); n-- > 0;)
      value = 256 * value + static_cast<unsigned char>(digits[n]);
    return sign * value;
  }

 private:
  double boolean() {
    const char digit = take(1)[0];
    if (digit != '0' && digit != '1') reject_flex_array();
    return digit - '0';
  }

  // The digits after the point and, unless there are none, the power of two as an integer.
  double real() {
    const auto [sign, digits] = number();
    if (digits.empty()) return 0;
    double fraction = 0;
    for (std::size_t n = digits.size(); n-- > 0;)
      fraction = (fraction + static_cast<unsigned char>(digits[n])) / 256;
    const double value = std::ldexp(fraction, static_cast<int>(std::clamp(integer(), -1e4, 1e4)));
    limits::require(value, limits::kMagnitude, "a value in it");
    return sign * value;
  }

  std::pair<double, std::string_view> number() {
    const auto head = static_cast<unsigned char>(take(1)[0]);
    const std::size_t length = head % 128;
    if (length > 9) reject_flex_array();
    return {head > 128 ? -1 : 1, take(std::max<std::size_t>(length, 1) - 1)};
  }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) reject_flex_array();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

// An array is a call of its type, with the state (grid, elements).
class FlexPickle {
 public:
  using Kind = PickledValue::Kind;

  explicit FlexPickle(std::string_view bytes)
      : pickle_(read_pickle(bytes, is_flex_name)),
        most_bytes_(static_cast<double>(bytes.size()) + kRepeatedFlexBytes) {}

  [[nodiscard]] std::vector<FlexArray> arrays() const {
    const PickledValue& root = pickle_.values[pickle_.root];
    const std::vector<std::size_t> items =
        root.kind == Kind::sequence ? root.parts : std::vector{pickle_.root};
    if (items.empty()) reject("it holds no array");
    limits::require(static_cast<double>(items.size()), limits::kPanels, "its arrays");
    double bytes = 0;
    for (const std::size_t item : items) bytes += elements_of(pickle_.values[item]).content.size();
    limits::require(bytes, most_bytes_, "the bytes of its repeated arrays");

    std::vector<FlexArray> arrays;
    arrays.reserve(items.size());
    for (const std::size_t item : items) arrays.push_back(array_of(pickle_.values[item]));
    return arrays;
  }

 private:
  [[nodiscard]] const PickledValue& part(const PickledValue& whole, std::size_t position) const {
    if (position >= whole.parts.size()) reject_flex_array();
    return pickle_.values[whole.parts[position]];
  }

  [[nodiscard]] bool is_call_of(const PickledValue& value, std::string_view name) const {
    return value.kind == Kind::call && part(value, 0).content == name;
  }

  [[nodiscard]] FlexArray::Type type_of(const PickledValue& value) const {
    if (value.kind == Kind::sequence) reject("it holds a tuple or list within another");
    if (value.kind == Kind::integer) reject("it holds an integer");
    if (value.kind == Kind::text || value.kind == Kind::bytes) reject("it holds a string");
    const std::optional<FlexArray::Type> type = flex_type_of(part(value, 0).content);
    if (!type) reject_flex_array();
    return *type;
  }

  // Bytes, or text whose characters stand for them.
  [[nodiscard]] const PickledValue& elements_of(const PickledValue& array) const {
    static_cast<void>(type_of(array));
    const PickledValue& elements = part(part(array, 2), 1);
    return is_call_of(elements, kEncodeText) ? part(part(elements, 1), 0) : elements;
  }

  // A grid is a call with the arguments (origin, last, is_open_range).
  [[nodiscard]] std::array<std::uint32_t, 2> size_of(const PickledValue& grid) const {
    if (!is_call_of(grid, kFlexGrid)) reject_flex_array();
    const PickledValue& arguments = part(grid, 1);
    const PickledValue& origin = part(arguments, 0);
    const PickledValue& last = part(arguments, 1);
    if (last.parts.size() != 2) reject("it holds a {}-dimensional array", last.parts.size());
    std::array<std::uint32_t, 2> size{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const double count = static_cast<double>(part(last, axis).integer) -
                           static_cast<double>(part(origin, axis).integer) +
                           (part(arguments, 2).integer == 0 ? 1 : 0);
      if (count < 1) reject("it holds an empty array");
      limits::require(count, limits::kPixelsAlongPanel, "pixels along a panel");
      size[axis] = static_cast<std::uint32_t>(count);
    }
    return size;
  }

  static std::string latin1_of(std::string_view utf8) {
    std::string bytes;
    for (std::size_t at = 0; at < utf8.size(); ++at) {
      const auto lead = static_cast<unsigned char>(utf8[at]);
      if (lead >= 0x80 && ((lead & 0xfe) != 0xc2 || ++at == utf8.size())) reject_flex_array();
      bytes += static_cast<char>(lead < 0x80 ? lead : (lead << 6) | (utf8[at] & 0x3f));
    }
    return bytes;
  }

  [[nodiscard]] FlexArray array_of(const PickledValue& value) const {
    const PickledValue& stored = elements_of(value);
    const std::string bytes =
        stored.kind == Kind::text ? latin1_of(stored.content) : stored.content;
    const auto [slow_count, fast_count] = size_of(part(part(value, 2), 0));
    FlexArray array{type_of(value), slow_count, fast_count, {}};
    FlexElements elements(bytes);
    const std::size_t count = std::size_t{slow_count} * fast_count;
    if (elements.integer() != static_cast<double>(count) || count > elements.bytes_left())
      reject_flex_array();
    array.values.resize(count);
    for (double& element : array.values) element = elements.next(array.type);
    if (elements.bytes_left() != 0) reject_flex_array();
    return array;
  }

  Pickle pickle_;
  double most_bytes_;
};

}  // namespace

std::vector<FlexArray> read_flex_pickle(const InputFile& file) {
  try {
    return FlexPickle(file.content).arrays();
  } catch (const InputError& error) {
    reject("{} is not read as a pickle of two-dimensional flex arrays: {}", file.path.string(),
           error.what());
  }
}

}  // namespace braggbench
