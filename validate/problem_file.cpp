#include "validate/problem_file.hpp"

#include <iterator>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/hdf5/hdf5_crash.hpp"
#include "support/input_error.hpp"
#include "validate/kernel.hpp"

namespace braggbench {
namespace {

constexpr std::uint32_t kProblemFormatVersion = 1;

// Returns read(root), with the file's name before any error.
template <class Read>
auto with_root_of(const std::filesystem::path& path, const Read& read) {
  const auto lock = hdf5::hold_library();
  const hdf5::FileBeingRead reading(path);
  const hdf5::FieldReader root(hdf5::open_file(path));
  try {
    return read(root);
  } catch (const InputError& error) {
    reject("{}: {}", path.string(), error.what());
  } catch (const hdf5::Failure&) {
    reject("{} is damaged", path.string());
  }
}

ProblemLabel label_in(const hdf5::FieldReader& root) {
  if (!root.has("format_version")) reject("it is no problem file, such as `export` writes");
  std::uint32_t version = 0;
  root.field("format_version", version);
  if (version > kProblemFormatVersion) {
    reject("its format_version is {}, and this release reads up to {}", version,
           kProblemFormatVersion);
  }
  const auto text_if_any = [&](const char* name) { return root.has(name) ? root.text(name) : ""; };
  std::istringstream suites(text_if_any("suites"));
  return {root.text("kernel"),
          {std::istream_iterator<std::string>(suites), {}},
          text_if_any("target"),
          text_if_any("precision")};
}

}  // namespace

std::string encode_problem(const Problem& problem, const ProblemLabel& label,
                           const StoredOutputs& outputs) {
  const auto lock = hdf5::hold_library();
  const hdf5::MemoryFile file;
  file.add("format_version", &kProblemFormatVersion, {});
  file.add_fixed_text("kernel", problem.kernel());
  file.add_fixed_text("suites", fmt::format("{}", fmt::join(label.suites, " ")));
  problem.write(hdf5::FieldWriter(hdf5::sink_into(file.add_group("problem"))));
  if (!label.target.empty()) {
    file.add_fixed_text("target", label.target);
    file.add_fixed_text("precision", label.precision);
  }
  if (!outputs.values.empty()) {
    const hdf5::Node group = file.add_group("outputs");
    for (std::size_t n = 0; n < outputs.values.size(); ++n)
      group.add(std::to_string(n), outputs.values[n].data(), {outputs.values[n].size()});
  }
  return file.bytes();
}

ProblemLabel read_problem_label(const std::filesystem::path& path) {
  return with_root_of(path, label_in);
}

SharedProblem read_problem(const std::filesystem::path& path) {
  return with_root_of(path, [](const hdf5::FieldReader& root) {
    return kernel_named(label_in(root).kernel).read(root.group("problem"));
  });
}

std::optional<StoredOutputs> read_outputs(const std::filesystem::path& path) {
  return with_root_of(path, [](const hdf5::FieldReader& root) -> std::optional<StoredOutputs> {
    if (!root.has("outputs")) return std::nullopt;
    const hdf5::FieldReader group = root.group("outputs");
    StoredOutputs outputs;
    for (std::size_t n = 0; group.has(std::to_string(n)); ++n) {
      hdf5::FieldReader::AnyNumbers numbers = group.any_numbers(std::to_string(n));
      outputs.values.push_back(std::move(numbers.values));
      outputs.is_float32 = numbers.is_float32;  // only a kernel's last output holds real numbers
    }
    return outputs;
  });
}

StoredOutputs read_one_output(const std::filesystem::path& path, const std::string& dataset) {
  return with_root_of(path, [&](const hdf5::FieldReader& root) {
    const auto numbers = root.any_numbers(std::filesystem::path(dataset).relative_path());
    return StoredOutputs{{numbers.values}, numbers.is_float32};
  });
}

}  // namespace braggbench
