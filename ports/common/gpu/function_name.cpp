#include "ports/common/gpu/function_name.hpp"

#include <cctype>
#include <cstdlib>
#include <memory>
#include <string_view>

#include <cxxabi.h>

namespace braggbench::ports::gpu {
namespace {

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;)
    text.erase(at, part.size());
}

std::string without_scopes(std::string text) {
  erase_all(text, "(anonymous namespace)::");
  erase_all(text, "__device_stub__");  // Clang's name for a kernel on the host
  const auto is_in_word = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_';
  };
  for (std::size_t end = 0; (end = text.find("::")) != std::string::npos;) {
    std::size_t start = end;
    while (start > 0 && is_in_word(text[start - 1])) --start;
    text.erase(start, end + 2 - start);
  }
  return text;
}

}  // namespace

std::string short_type_name(const std::string& mangled) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return without_scopes(demangled ? demangled.get() : mangled);
}

std::string short_function_name(const std::string& mangled) {
  const std::string text = short_type_name(mangled);
  constexpr std::string_view kResult = "void ";
  const std::size_t result = text.find(kResult);
  const std::size_t open = text.find('<', result);
  if (open == std::string::npos) return mangled;

  const std::size_t start = result + kResult.size();
  std::string name = text.substr(start, open - start);
  std::size_t at = text.find_first_of(",>", open);
  if (at == std::string::npos || text[at] == '>') return name;
  name += '<';
  for (int depth = 1; depth > 0 && ++at < text.size();) {
    if (text[at] == '<') ++depth;
    if (text[at] == '>') --depth;
    if (text[at] != ' ' || (name.back() != '<' && name.back() != '>')) name += text[at];
  }
  return name;
}

}  // namespace braggbench::ports::gpu
