#include "formats/pickles/pickle.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "support/limits.hpp"

namespace braggbench {
namespace {

// An array takes about 30, and each may leave a value in memory.
constexpr double kPickleOpcodes = 64 * limits::kPanels;

std::int64_t pickled_number(std::string_view digits, int base = 10) {
  std::int64_t number = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, number, base);
  if (error != std::errc() || end != last) reject("it is damaged: a number cannot be read");
  return number;
}

// Python 2's repr of a string.
std::string without_quoting(std::string_view quoted) {
  if (quoted.size() < 2 || quoted.front() != quoted.back())
    reject("it is damaged: a string has no quotes");
  quoted = quoted.substr(1, quoted.size() - 2);
  std::string bytes;
  for (std::size_t at = 0; at < quoted.size(); ++at) {
    if (quoted[at] != '\\' || at + 1 == quoted.size()) {
      bytes += quoted[at];
    } else if (const char escape = quoted[++at]; escape == 'x') {
      bytes += static_cast<char>(pickled_number(quoted.substr(at + 1, 2), 16));
      at += 2;
    } else {
      bytes += escape == 'n' ? '\n' : escape == 'r' ? '\r' : escape == 't' ? '\t' : escape;
    }
  }
  return bytes;
}

// Python's raw-unicode-escape, as far as Latin-1 goes.
std::string utf8_of_escaped(std::string_view escaped) {
  std::string text;
  for (std::size_t at = 0; at < escaped.size(); ++at) {
    std::int64_t code = static_cast<unsigned char>(escaped[at]);
    if (escaped.substr(at).starts_with("\\u00")) {
      code = pickled_number(escaped.substr(at + 4, 2), 16) & 0xff;
      at += 5;
    }
    if (code >= 0x80) text += static_cast<char>(0xc0 | (code >> 6));
    text += static_cast<char>(code >= 0x80 ? code & 0xbf : code);
  }
  return text;
}

// Python's module pickletools describes the opcodes.
class Unpickler {
 public:
  using Kind = PickledValue::Kind;

  Unpickler(std::string_view bytes, bool (*is_expected)(std::string_view))
      : rest_(bytes), is_expected_(is_expected) {}

  Pickle read() && {
    for (std::size_t count = 1;; ++count) {
      limits::require(static_cast<double>(count), kPickleOpcodes, "its opcodes");
      const char opcode = take(1)[0];
      if (opcode == '.') break;
      if (!read_scalar(opcode) && !read_compound(opcode) && !read_bookkeeping(opcode))
        reject_opcode(opcode);
    }
    const std::size_t root = pop();
    return {std::move(values_), root};
  }

 private:
  bool read_scalar(char opcode) {
    // clang-format off
    switch (opcode) {
      case 'I': case 'L': push_integer(pickled_number(line_without('L'))); break;
      case 'K': push_integer(take_unsigned(1)); break;
      case 'M': push_integer(take_unsigned(2)); break;
      case 'J': push_integer(take_signed(4)); break;
      case '\x8a': push_integer(take_signed(take_unsigned(1))); break;
      case '\x88': push_integer(1); break;
      case '\x89': push_integer(0); break;
      case 'S': push({Kind::bytes, 0, without_quoting(line())}); break;
      case 'U': case 'C': push_counted(Kind::bytes, 1); break;
      case 'T': case 'B': push_counted(Kind::bytes, 4); break;
      case '\x8e': push_counted(Kind::bytes, 8); break;
      case 'V': push({Kind::text, 0, utf8_of_escaped(line())}); break;
      case '\x8c': push_counted(Kind::text, 1); break;
      case 'X': push_counted(Kind::text, 4); break;
      case '\x8d': push_counted(Kind::text, 8); break;
      default: return false;
    }
    // clang-format on
    return true;
  }

  bool read_compound(char opcode) {
    // clang-format off
    switch (opcode) {
      case ')': case ']': push_parts(Kind::sequence, pop_last(0)); break;
      case '\x85': push_parts(Kind::sequence, pop_last(1)); break;
      case '\x86': push_parts(Kind::sequence, pop_last(2)); break;
      case '\x87': push_parts(Kind::sequence, pop_last(3)); break;
      case 't': case 'l': push_parts(Kind::sequence, pop_marked()); break;
      case 'a': extend(Kind::sequence, pop_last(1)); break;
      case 'e': extend(Kind::sequence, pop_marked()); break;
      case 'c': push_name_of_lines(); break;
      case '\x93': push_name_of_values(); break;
      case 'R': push_parts(Kind::call, pop_last(2)); break;
      case 'b': extend(Kind::call, pop_last(1)); break;
      default: return false;
    }
    // clang-format on
    return true;
  }

  bool read_bookkeeping(char opcode) {
    // clang-format off
    switch (opcode) {
      case '\x80': require_protocol(take_unsigned(1)); break;
      case '\x95': take(8); break;  // the length of what follows
      case '(': marks_.push_back(stack_.size()); break;
      case 'p': remember(pickled_number(line())); break;
      case 'q': remember(take_unsigned(1)); break;
      case 'r': remember(take_unsigned(4)); break;
      case '\x94': remember(memo_.size()); break;
      case 'g': recall(pickled_number(line())); break;
      case 'h': recall(take_unsigned(1)); break;
      case 'j': recall(take_unsigned(4)); break;
      default: return false;
    }
    // clang-format on
    return true;
  }

  [[noreturn]] static void reject_opcode(char opcode) {
    const auto among = [&](std::string_view all) { return all.find(opcode) != all.npos; };
    if (among("}d")) reject("it holds a dict");
    if (among("FG")) reject("it holds a float");
    if (among("N")) reject("it holds None");
    reject("it is no pickle, or has the opcode 0x{:02x}", static_cast<unsigned char>(opcode));
  }

  static void require_protocol(std::uint64_t protocol) {
    if (protocol > 5) reject("it is a pickle of protocol {}, and 5 is the last known", protocol);
  }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) reject("it is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view line() {
    const std::string_view taken = take(rest_.find('\n'));
    take(1);
    return taken;
  }

  std::string_view line_without(char ending) {
    const std::string_view whole = line();
    return whole.substr(0, whole.size() - (whole.ends_with(ending) ? 1 : 0));
  }

  std::uint64_t take_unsigned(std::uint64_t byte_count) {
    if (byte_count > 8) reject("it holds an integer of more than 64 bits");
    const std::string_view bytes = take(byte_count);
    std::uint64_t number = 0;
    for (std::size_t n = 0; n < bytes.size(); ++n)
      number |= std::uint64_t{static_cast<unsigned char>(bytes[n])} << (8 * n);
    return number;
  }

  std::int64_t take_signed(std::uint64_t byte_count) {
    const std::uint64_t number = take_unsigned(byte_count);
    const std::uint64_t sign = byte_count == 0 ? 0 : std::uint64_t{1} << (8 * byte_count - 1);
    return static_cast<std::int64_t>((number ^ sign) - sign);
  }

  void push(PickledValue value) {
    stack_.push_back(values_.size());
    values_.push_back(std::move(value));
  }
  void push_integer(std::int64_t number) { push({Kind::integer, number}); }
  void push_parts(Kind kind, std::vector<std::size_t> parts) {
    push({kind, 0, {}, std::move(parts)});
  }
  void push_counted(Kind kind, std::uint64_t count_bytes) {
    push({kind, 0, std::string(take(take_unsigned(count_bytes)))});
  }

  void push_name(std::string_view module, std::string_view member) {
    std::string name = fmt::format("{}.{}", module.substr(0, 80), member.substr(0, 80));
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    if (!is_expected_(name)) reject("it asks Python for {}", name);
    push({Kind::name, 0, name});
  }
  void push_name_of_lines() {
    const std::string_view module = line();
    push_name(module, line());
  }
  void push_name_of_values() {
    const std::vector<std::size_t> both = pop_last(2);
    push_name(values_[both[0]].content, values_[both[1]].content);
  }

  [[noreturn]] static void reject_order() { reject("it is damaged: its opcodes are out of order"); }

  [[nodiscard]] std::size_t top() const {
    if (stack_.empty()) reject_order();
    return stack_.back();
  }

  std::vector<std::size_t> pop_last(std::size_t count) {
    if (count > stack_.size()) reject_order();
    std::vector<std::size_t> last(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return last;
  }
  std::size_t pop() { return pop_last(1)[0]; }

  std::vector<std::size_t> pop_marked() {
    if (marks_.empty() || marks_.back() > stack_.size()) reject_order();
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop_last(count);
  }

  void extend(Kind kind, const std::vector<std::size_t>& parts) {
    PickledValue& whole = values_[top()];
    if (whole.kind != kind) reject_order();
    whole.parts.insert(whole.parts.end(), parts.begin(), parts.end());
  }

  void remember(std::uint64_t key) { memo_[key] = top(); }
  void recall(std::uint64_t key) {
    const auto found = memo_.find(key);
    if (found == memo_.end()) reject_order();
    stack_.push_back(found->second);
  }

  std::string_view rest_;
  bool (*is_expected_)(std::string_view);
  std::vector<PickledValue> values_;
  std::vector<std::size_t> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, std::size_t> memo_;
};

}  // namespace

Pickle read_pickle(std::string_view bytes, bool (*is_expected)(std::string_view name)) {
  return Unpickler(bytes, is_expected).read();
}

}  // namespace braggbench
