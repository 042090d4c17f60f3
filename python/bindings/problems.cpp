// Cases, their problems, and the reference's values with their bounds.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "experiment/rules.hpp"
#include "python/bindings/arrays.hpp"
#include "python/bindings/parts.hpp"
#include "support/input_error.hpp"
#include "support/parallel.hpp"
#include "validate/cases.hpp"
#include "validate/problem_file.hpp"
#include "validate/rounding.hpp"

namespace braggbench::python {
namespace {

struct LoadedProblem {
  explicit LoadedProblem(const std::filesystem::path& file) : problem(read_problem(file)) {}

  SharedProblem problem;
};

nb::list fields_of(const LoadedProblem& self) {
  nb::list fields;
  self.problem->write(hdf5::FieldWriter([&](const hdf5::Field& field) {
    const std::span<const std::byte> bytes = field.bytes();
    fields.append(nb::make_tuple(field.path, std::string(field.numpy_type()), field.shape,
                                 nb::bytes(bytes.data(), bytes.size())));
  }));
  return fields;
}

SharedExposure exposure_of(const LoadedProblem& self) {
  const Problem& problem = *self.problem;
  Exposure exposure;
  if (problem.kernel() == Simulation::kKernel) {
    exposure.detector = exposure.spots.emplace(problem.as<Simulation>()).detector;
  } else if (problem.kernel() == Background::kKernel) {
    exposure.detector = exposure.background.emplace(problem.as<Background>()).detector;
  } else {
    reject("a case of {} makes no image", problem.kernel());
  }
  return {std::make_shared<const Exposure>(std::move(exposure))};
}

// For one output of a problem, in one precision class.
class Reference {
 public:
  Reference(const LoadedProblem& loaded, std::size_t output, const std::string& precision)
      : problem_(loaded.problem),
        oracle_(problem_->oracles().at(output)),
        length_(oracle_.length.value_or(problem_->outputs().at(output).count)),
        evaluate_(oracle_.evaluator(rounding_of(precision_named(precision).value()))) {}

  [[nodiscard]] std::uint64_t length() const { return length_; }
  [[nodiscard]] std::vector<std::string> columns() const {
    return {oracle_.columns.begin(), oracle_.columns.end()};
  }

  // A row of the value and the ends of its range for each element.
  [[nodiscard]] Array estimates(const InputArray<std::uint64_t, nb::ndim<1>>& numbers) const {
    const std::span elements(numbers.data(), numbers.size());
    insist(std::ranges::all_of(elements, [&](std::uint64_t n) { return n < length_; }),
           "elements must lie within the output");
    std::vector<std::array<double, 3>> rows(elements.size());
    without_gil([&] {
      in_parallel(elements.size(), 4, [&](std::uint64_t n, std::size_t /*worker*/) {
        const reference::Estimate estimate = evaluate_(elements[n]);
        rows[n] = {estimate.value, estimate.low, estimate.high};
      });
    });
    return table_of<double>(std::move(rows));
  }

 private:
  SharedProblem problem_;
  Oracle oracle_;
  std::uint64_t length_;
  Evaluator evaluate_;
};

nb::tuple facts_of(const Case& source) {
  return nb::make_tuple(text_of(source.name), source.kernel, source.suites,
                        text_of(source.description));
}

}  // namespace

void bind_problems(nb::module_& core) {
  core.def("built_in_case_names", built_in_case_names);
  core.def("describe_case",
           [](const std::filesystem::path& name) { return facts_of(find_case(name)); });
  const auto unlocked = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<LoadedProblem>(core, "Problem")
      .def(nb::init<const std::filesystem::path&>(), unlocked)
      .def("fields", fields_of)
      .def("output_count", [](const LoadedProblem& self) { return self.problem->outputs().size(); })
      .def("exposure", exposure_of);
  nb::class_<Reference>(core, "Reference")
      .def(nb::init<const LoadedProblem&, std::size_t, const std::string&>(), unlocked)
      .def("length", &Reference::length)
      .def("columns", &Reference::columns)
      .def("estimates", &Reference::estimates);
}

}  // namespace braggbench::python
