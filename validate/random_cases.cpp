#include "validate/random_cases.hpp"

#include <algorithm>
#include <charconv>

#include "support/input_context.hpp"
#include "datasets/problem_rules.hpp"
#include "datasets/random/problems.hpp"

namespace braggbench {
namespace {

// Part of each case's hash. Raise it when a generator changes what it draws.
constexpr int kGeneratorVersion = 1;

ProblemData draw_problem(std::string_view kernel, random::Draws draws) {
  if (kernel == "simulation") return random::draw_simulation(draws);
  if (kernel == "background") return random::draw_background(draws);
  if (kernel == "noise") return random::draw_noise(draws);
  if (kernel == "direct_sum") return random::draw_direct_sum(draws);
  if (kernel == "spot_finding") return random::draw_spot_finding(draws);
  if (kernel == "reciprocal_map") return random::draw_reciprocal_map(draws);
  if (kernel == "fft") return random::draw_fft(draws);
  return random::draw_integration(draws);
}

// Cuts "-NUMBER" off the end of the text. Without one, it returns 0.
std::uint32_t cut_last_number(std::string_view& text) {
  const std::size_t dash = std::min(text.rfind('-'), text.size());
  const std::string_view digits = text.substr(std::min(dash + 1, text.size()));
  std::uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  text = text.substr(0, dash);
  return number;
}

}  // namespace

std::string random_case_name(std::string_view kernel, std::uint64_t seed, std::uint32_t number) {
  return fmt::format("random-{}-{}-{}", kernel, seed, number);
}

std::optional<Case> random_case(const std::string& name) {
  std::string_view rest = name;
  const std::uint32_t number = cut_last_number(rest);
  const std::uint32_t seed = cut_last_number(rest);
  for (std::uint64_t n = 0; n < kKernelNames.size(); ++n) {
    const std::string_view kernel = kKernelNames[n];
    if (name != random_case_name(kernel, seed, number)) continue;
    const random::Draws draws(n << 32U | seed, number);
    return ready_case(name, std::string(kernel), {std::string(kRandomSuite)}, name,
                      [=](InputContext& context) {
                        context.add_content(fmt::format("{} {}", name, kGeneratorVersion));
                        ProblemData data = draw_problem(kernel, draws);
                        require_valid(data);
                        return problem_from(std::move(data));
                      });
  }
  return std::nullopt;
}

}  // namespace braggbench
