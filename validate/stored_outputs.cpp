#include "validate/stored_outputs.hpp"

#include <cstring>

#include "experiment/nanobragg/float_image.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/npy.hpp"
#include "support/files.hpp"
#include "support/input_error.hpp"

namespace braggbench {
namespace {

template <class Number>
std::vector<double> numbers_in(const std::string& bytes) {
  std::vector<Number> numbers(bytes.size() / sizeof(Number));
  if (!bytes.empty()) std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return {numbers.begin(), numbers.end()};
}

StoredOutputs read_bare_output(const InputFile& file, const OutputLayout& layout) {
  const bool is_real = layout.type == ElementType::float64;
  const std::string& bytes = file.content;
  if (bytes.size() == layout.size_bytes())
    return {{is_real ? numbers_in<double>(bytes) : numbers_in<std::uint32_t>(bytes)}};
  if (is_real && bytes.size() == layout.count * sizeof(float))
    return {{numbers_in<float>(bytes)}, true};
  reject("{} has {} bytes, but the output is {} values of {}", file.path.string(), bytes.size(),
         layout.count, is_real ? "float64 or float32" : "uint32");
}

StoredOutputs read_plain_output(const Problem& problem, const std::filesystem::path& path) {
  const InputFile file = read_file(path);
  if (!is_npy(file.content)) return read_bare_output(file, problem.outputs().front());
  if (const bb_detector* detector = problem.inputs().detector) {
    StoredImage image = read_npy_image(file, copy_of(*detector));
    return {{std::move(image.values)}, image.is_float32};
  }
  NpyArray array = read_npy(file);
  return {{std::move(array.values)}, array.is_float32};
}

StoredOutputs read_folder_outputs(const Problem& problem, const std::filesystem::path& folder) {
  if (problem.outputs().size() == 1) return read_plain_output(problem, folder / "0.npy");
  StoredOutputs outputs;
  for (std::size_t n = 0; n < problem.outputs().size(); ++n) {
    NpyArray array = read_npy(read_file(folder / fmt::format("{}.npy", n)));
    outputs.values.push_back(std::move(array.values));
    outputs.is_float32 = array.is_float32;  // only a kernel's last output holds real numbers
  }
  return outputs;
}

StoredOutputs read_hdf5_outputs(const Problem& problem, const std::filesystem::path& path,
                                const std::string& dataset) {
  if (std::optional<StoredOutputs> outputs = dataset.empty() ? read_outputs(path) : std::nullopt)
    return std::move(*outputs);
  if (const bb_detector* detector = problem.inputs().detector) {
    StoredImage image = read_stored_image(path, copy_of(*detector), dataset);
    return {{std::move(image.values)}, image.is_float32};
  }
  if (dataset.empty())
    reject("{} has no group /outputs; name a dataset with --dataset", path.string());
  return read_one_output(path, dataset);
}

}  // namespace

StoredOutputs stored_outputs_of(const Candidate& candidate) {
  StoredOutputs stored{{}, candidate.stored_as_float32};
  for (const OutputView& output : candidate.outputs) {
    std::vector<double>& values = stored.values.emplace_back(output.layout.count);
    for (std::uint64_t element = 0; element < values.size(); ++element)
      values[element] = output[element];
  }
  return stored;
}

Candidate candidate_of(const StoredOutputs& outputs, Precision precision) {
  Candidate candidate{{}, precision, outputs.is_float32, witnesses_for({})};
  for (const std::vector<double>& values : outputs.values)
    candidate.outputs.push_back({{ElementType::float64, values.size()}, values.data()});
  return candidate;
}

StoredOutputs read_outputs_for(const Problem& problem, const std::filesystem::path& path,
                               const std::string& dataset) {
  const std::vector<OutputLayout> layouts = problem.outputs();
  const bool is_folder = std::filesystem::is_directory(path);
  const bool is_hdf5 = !is_folder && hdf5::is_hdf5_file(path);
  if (!is_hdf5 && !dataset.empty())
    reject("--dataset needs an HDF5 file, which {} is not", path.string());
  if (!is_folder && !is_hdf5 && layouts.size() > 1) {
    reject("{} is neither HDF5 nor a folder, which the {} outputs of {} need", path.string(),
           layouts.size(), problem.kernel());
  }
  StoredOutputs outputs = is_hdf5     ? read_hdf5_outputs(problem, path, dataset)
                          : is_folder ? read_folder_outputs(problem, path)
                                      : read_plain_output(problem, path);
  if (outputs.values.size() != layouts.size()) {
    reject("{} has {} outputs, but {} has {}", path.string(), outputs.values.size(),
           problem.kernel(), layouts.size());
  }
  for (std::size_t n = 0; n < layouts.size(); ++n) {
    if (!layouts[n].varies && outputs.values[n].size() != layouts[n].count) {
      reject("{}: output {} has {} values, not {}", path.string(), n, outputs.values[n].size(),
             layouts[n].count);
    }
  }
  if (outputs.is_float32 && layouts.back().type == ElementType::uint32)
    reject("{} holds float32, which cannot hold every count", path.string());
  return outputs;
}

}  // namespace braggbench
