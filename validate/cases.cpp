#include "validate/cases.hpp"

#include <algorithm>
#include <charconv>

#include "validate/problem_file.hpp"

namespace braggbench {
namespace {

// Part of each random case's hash. Raise it when a generator changes what it draws.
constexpr int kGeneratorVersion = 1;

Case ready_case(std::string name, std::string kernel, std::vector<std::string> suites,
                const std::filesystem::path& origin, ReadyProblem ready) {
  return {std::move(name),           std::move(kernel), {}, {}, std::move(suites),
          TomlSection({origin, ""}), std::move(ready)};
}

Case problem_file_case(const std::filesystem::path& path) {
  const ProblemLabel label = read_problem_label(path);
  return ready_case(path.stem(), label.kernel, label.suites, path, [path](InputContext& context) {
    context.add_content(read_file(path).content);
    return read_problem(path);
  });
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

// Nothing for a name of another form.
std::optional<Case> random_case(const std::string& name) {
  std::string_view rest = name;
  const std::uint32_t number = cut_last_number(rest);
  const std::uint32_t seed = cut_last_number(rest);
  for (const Kernel& kernel : all_kernels()) {
    if (name != random_case_name(kernel.name, seed, number)) continue;
    const auto draw = [=](InputContext& context) {
      context.add_content(fmt::format("{} {}", name, kGeneratorVersion));
      random::Draws draws(std::uint64_t{kernel.number} << 32U | seed, number);
      SharedProblem problem = kernel.draw(draws);
      problem->require_valid();
      return problem;
    };
    return ready_case(name, std::string(kernel.name), {std::string(kRandomSuite)}, name, draw);
  }
  return std::nullopt;
}

}  // namespace

std::string random_case_name(std::string_view kernel, std::uint64_t seed, std::uint32_t number) {
  return fmt::format("random-{}-{}-{}", kernel, seed, number);
}

Case find_case(const std::string& name_or_path) {
  if (std::optional<Case> random = random_case(name_or_path)) return *random;
  const std::vector<std::string> names = built_in_case_names();
  if (std::find(names.begin(), names.end(), name_or_path) != names.end())
    return built_in_case(name_or_path);
  if (!std::filesystem::exists(name_or_path)) {
    reject("'{}' is neither a built-in case nor a file{}", name_or_path,
           suggestion(name_or_path, names));
  }
  return hdf5::is_hdf5_file(name_or_path) ? problem_file_case(name_or_path)
                                          : read_case(name_or_path);
}

BuiltCase build_case(const Case& source, std::optional<Model> model) {
  const Kernel* kernel = nullptr;
  try {
    kernel = &kernel_named(source.kernel);
  } catch (const InputError& error) {
    source.file.reject_key("kernel", fmt::format("is wrong: {}", error.what()));
  }
  InputContext context(source.data_origin);
  SharedProblem problem =
      source.ready ? source.ready(context) : kernel->from_case(source, model, context);
  return {std::move(problem),
          hash_of(fmt::format("{}{}{}", source.settings_text(), context.content_hashes(),
                              model ? name_of(*model) : "")),
          context.warnings()};
}

}  // namespace braggbench
