#include "validate/python_port.hpp"

#include <cstdio>
#include <cstring>
#include <optional>
#include <utility>

#include <nlohmann/json.hpp>

#include "support/input_error.hpp"
#include "validate/kernel.hpp"
#include "validate/python_process.hpp"

namespace braggbench {
namespace {

using nlohmann::json;

constexpr int kProtocolVersion = 1;  // as in _serving.py
constexpr std::size_t kMostFunctions = 64;

struct PythonPort {
  explicit PythonPort(const std::filesystem::path& file);

  PythonProcess python;
  json description;  // it holds the strings of the table
  std::vector<bb_variant> variants;
  std::vector<const bb_variant*> pointers;
  bb_port table{};
};

std::optional<PythonPort> loaded;

const PythonProcess& python() { return loaded.value().python; }

// What Python must know to check the sizes of a result.
json layouts_of(const Problem& problem) {
  json layouts;
  for (const OutputLayout& layout : problem.outputs()) {
    layouts.push_back({{"type", layout.type == ElementType::float64 ? "float64" : "uint32"},
                       {"count", layout.count},
                       {"varies", layout.varies}});
  }
  const bb_detector* detector = problem.inputs().detector;
  if (detector != nullptr && detector->panel_count == 1)
    layouts[0]["image_shape"] = {detector->panels->slow_count, detector->panels->fast_count};
  return layouts;
}

class PythonJob {
 public:
  PythonJob(std::size_t function, const void* problem)
      : function_(function),
        kernel_(kernel_named(loaded.value().variants[function].kernel)),
        problem_(problem) {
    const bb_frames* frames = kernel_.inputs_of(problem).frames;
    is_streamed_ = frames != nullptr && frames->read_frame != nullptr;
    if (!is_streamed_) send_problem();
  }
  PythonJob(const PythonJob&) = delete;
  PythonJob& operator=(const PythonJob&) = delete;
  ~PythonJob() { released.push_back(number_); }

  void run() {
    outputs_.clear();
    if (is_streamed_) send_problem();  // reading such frames is part of the kernel's time
    python().ask({{"step", "run"}, {"job", number_}});
  }

  const std::vector<std::byte>& output(std::uint32_t number) {
    if (outputs_.empty()) {
      const json reply = python().ask({{"step", "download"}, {"job", number_}});
      for (const std::size_t size_bytes : reply.at("sizes"))
        python().receive(outputs_.emplace_back(size_bytes));
    }
    return outputs_.at(number);
  }

 private:
  void send_problem() const {
    const SharedProblem problem = kernel_.copy_of(problem_);
    json fields;
    std::vector<std::byte> arrays;
    problem->write(hdf5::FieldWriter([&](const hdf5::Field& field) {
      fields.push_back(
          {{"path", field.path}, {"type", field.numpy_type()}, {"shape", field.shape}});
      const std::span<const std::byte> bytes = field.bytes();
      arrays.insert(arrays.end(), bytes.begin(), bytes.end());
    }));
    python().ask({{"step", "upload"},
                  {"job", number_},
                  {"function", function_},
                  {"fields", fields},
                  {"layouts", layouts_of(*problem)},
                  {"released", std::exchange(released, {})}},
                 arrays);
  }

  // Python hears of them with the next upload, since `release` cannot report an error.
  static inline std::vector<std::uint64_t> released;
  static inline std::uint64_t job_count = 0;

  std::uint64_t number_ = job_count++;
  std::size_t function_;
  const Kernel& kernel_;
  const void* problem_;
  bool is_streamed_ = false;
  std::vector<std::vector<std::byte>> outputs_;
};

PythonJob& job_in(bb_job* job) { return *reinterpret_cast<PythonJob*>(job); }

// The port interface tells variants apart by their functions alone.
template <std::size_t... kFunctions>
auto upload_functions(std::index_sequence<kFunctions...> /*numbers*/) {
  return std::array{+[](bb_context*, const void* problem, bb_job** job, bb_text*) -> bb_status {
    *job = reinterpret_cast<bb_job*>(new PythonJob(kFunctions, problem));
    return BB_OK;
  }...};
}

const char* text_in(const json& value) { return value.get_ref<const std::string&>().c_str(); }

bb_variant variant_for(const json& function, std::size_t number) {
  bb_variant variant{};
  variant.struct_size = sizeof variant;
  variant.kernel = kernel_named(text_in(function.at("kernel"))).name.data();
  variant.name = text_in(function.at("name"));
  variant.precision =
      static_cast<std::uint32_t>(precision_named(text_in(function.at("precision"))).value());
  variant.upload = upload_functions(std::make_index_sequence<kMostFunctions>()).at(number);
  variant.run = [](bb_job* job, bb_text*) -> bb_status {
    job_in(job).run();
    return BB_OK;
  };
  variant.output_size = [](bb_job* job, std::uint32_t output, std::uint64_t* size_bytes,
                           bb_text*) -> bb_status {
    *size_bytes = job_in(job).output(output).size();
    return BB_OK;
  };
  variant.download = [](bb_job* job, std::uint32_t output, void* host, std::uint64_t size_bytes,
                        bb_text*) -> bb_status {
    std::copy_n(job_in(job).output(output).begin(), size_bytes, static_cast<std::byte*>(host));
    return BB_OK;
  };
  variant.release = [](bb_job* job) { delete &job_in(job); };
  return variant;
}

bb_status open_device(const bb_options* options, bb_context** /*context*/, bb_device* device,
                      bb_text* /*reason*/) {
  const json reply = python().ask({{"step", "open"}, {"device", options->device}});
  std::snprintf(device->name.text, BB_TEXT_SIZE, "%s", text_in(reply.at("name")));
  std::snprintf(device->details.text, BB_TEXT_SIZE, "%s", text_in(reply.at("details")));
  device->threads = options->threads;
  return BB_OK;
}

PythonPort::PythonPort(const std::filesystem::path& file)
    : python(file), description(python.ask({{"step", "load"}, {"protocol", kProtocolVersion}})) {
  const json& functions = description.at("functions");
  if (functions.size() > kMostFunctions)
    reject("{} has over {} functions with @braggbench.port", file.string(), kMostFunctions);
  for (const json& function : functions) variants.push_back(variant_for(function, variants.size()));
  for (const bb_variant& variant : variants) pointers.push_back(&variant);

  table.struct_size = sizeof table;
  table.interface_version = BB_INTERFACE_VERSION;
  table.processor = description.at("is_gpu") ? BB_GPU : BB_CPU;
  table.name = text_in(description.at("name"));
  table.compiler = text_in(description.at("python"));
  table.variants = pointers.data();
  table.variant_count = count_of(pointers);
  table.open = open_device;
  // Python waits for the device at the end of each step.
  table.synchronize = [](bb_context*, bb_text*) -> bb_status { return BB_OK; };
}

}  // namespace

const bb_port* python_port(const std::filesystem::path& file) {
  return &loaded.emplace(file).table;
}

}  // namespace braggbench
