// All that the harness must know of a kernel.
//
// kernels/NAME/kernel.cpp has a struct that meets the concept below, and the function
// NAME_kernel(), which returns kernel_from<that struct>(). kernels/noise/ is the shortest example.
#pragma once

#include <concepts>

#include "experiment/rules.hpp"
#include "kernels/common/variation.hpp"
#include "support/input_error.hpp"
#include "support/limits.hpp"
#include "validate/kernel.hpp"

namespace braggbench {

template <class Description, class Data = typename Description::Data>
concept KernelDescription = requires(const Data& data, Data& changed,
                                     const typename Data::CStruct& view, const Case& source,
                                     InputContext& context, random::Draws& draws,
                                     ProblemInputs& inputs, const hdf5::FieldWriter& fields,
                                     const Variation& variation) {
  { Description::kFacts } -> std::convertible_to<KernelFacts>;

  // The problem of a case file. Only image kernels heed the model that may replace the case's own.
  { Description::from_case(source, std::optional<Model>(), context) } -> std::same_as<Data>;
  // A random problem from all that the C header allows, with degenerate sizes and with points put
  // on discontinuities. The reference should solve it in a few hundredths of a second.
  { Description::draw(draws) } -> std::same_as<Data>;
  // Names each member in a problem file, for an hdf5::FieldWriter or a FieldReader. The names are
  // those of the C header, and are part of the format.
  Description::describe(fields, changed);
  // Throws an InputError for the first promise of the C header that the problem breaks.
  Description::check_rules(data);
  // The problem behind a view, for a port in Python. Streamed frames are read into it.
  { Description::from_view(view) } -> std::same_as<Data>;
  // Lists the memory that a port is given, so that a write to it is caught.
  Description::list_inputs(view, inputs);

  // For each output, how to get its expected values from the reference.
  { Description::oracles(view) } -> std::same_as<std::vector<Oracle>>;
  // Makes the problem into a sibling.
  Description::vary(changed, variation);
  // The ways to shrink a problem on which a port fails.
  { Description::simplifications(data) } -> std::same_as<Simplifications<Data>>;

  // The operations and bytes that our algorithm for that method cannot avoid, counted from its
  // source. What depends on the values, such as the samples that survive a cull, counts as nothing.
  { Description::least_work(data, Method{}) } -> std::same_as<bb_operations>;
  // The last three tell the cost of copying from that of computing, and may return nothing.
  // Problems that together hold at least as many bytes, in and out, with as little work as can be.
  { Description::lighter_pieces(data) } -> std::same_as<std::vector<Data>>;
  // A problem with the same outputs and kHeavierFactor times the terms.
  { Description::heavier(data) } -> std::same_as<std::optional<Data>>;
  // Where outputs vary in size: one problem of full work and one of none, both with empty outputs.
  { Description::with_empty_outputs(data) } -> std::same_as<std::vector<Data>>;
};

template <KernelDescription Description>
class DescribedProblem final : public Problem {
 public:
  using Data = typename Description::Data;
  using CStruct = typename Data::CStruct;

  explicit DescribedProblem(Data data) : data_(std::move(data)), view_(data_.view()) {}

  static SharedProblem make(Data data) {
    return std::make_shared<DescribedProblem>(std::move(data));
  }
  static ProblemInputs inputs_of(const void* c_struct) {
    ProblemInputs inputs;
    Description::list_inputs(*static_cast<const CStruct*>(c_struct), inputs);
    return inputs;
  }

  std::string kernel() const override { return std::string(Data::kKernel); }
  const void* c_struct() const override { return static_cast<const CStruct*>(&view_); }
  ProblemInputs inputs() const override { return inputs_of(c_struct()); }
  std::vector<OutputLayout> outputs() const override { return data_.outputs(); }
  NominalWork work() const override { return data_.work(); }
  bb_operations least_work(const Method& method) const override {
    return Description::least_work(data_, method);
  }
  std::vector<Oracle> oracles() const override { return Description::oracles(view_); }
  void require_valid() const override { Description::check_rules(data_); }
  void write(const hdf5::FieldWriter& fields) const override {
    Data written = data_;  // `describe` serves readers too, so it takes no constant
    Description::describe(fields, written);
  }

  SharedProblem copy() const override { return make(data_); }
  SharedProblem sibling(std::uint64_t seed, std::uint64_t varied_parts) const override {
    Data varied = data_;
    Description::vary(varied, Variation(seed, varied_parts));
    return make(std::move(varied));
  }
  std::vector<SharedProblem> lighter_pieces() const override {
    return make_each(Description::lighter_pieces(data_));
  }
  SharedProblem heavier() const override {
    std::optional<Data> more = Description::heavier(data_);
    if (!more) return nullptr;
    try {
      Description::check_rules(*more);
    } catch (const InputError&) {
      return nullptr;
    }
    return make(std::move(*more));
  }
  std::vector<SharedProblem> with_empty_outputs() const override {
    return make_each(Description::with_empty_outputs(data_));
  }
  Simplifications<SharedProblem> simplifications() const override {
    Simplifications<SharedProblem> ways;
    ways.include(Description::simplifications(data_),
                 [](SharedProblem& problem, const auto& change) {
                   Data simpler = problem->as<Data>();
                   change(simpler);
                   problem = make(std::move(simpler));
                 });
    return ways;
  }

 private:
  static std::vector<SharedProblem> make_each(std::vector<Data> all) {
    std::vector<SharedProblem> problems;
    problems.reserve(all.size());
    for (Data& one : all) problems.push_back(make(std::move(one)));
    return problems;
  }

  const void* data() const override { return &data_; }

  Data data_;
  decltype(std::declval<Data>().view()) view_;
};

template <KernelDescription Description>
Kernel kernel_from() {
  using Made = DescribedProblem<Description>;
  using Data = typename Description::Data;
  return {Description::kFacts,
          Data::kKernel,
          [](const Case& source, std::optional<Model> model, InputContext& context) {
            return Made::make(Description::from_case(source, model, context));
          },
          [](random::Draws& draws) { return Made::make(Description::draw(draws)); },
          [](const hdf5::FieldReader& fields) {
            Data data;
            Description::describe(fields, data);
            Description::check_rules(data);
            return Made::make(std::move(data));
          },
          [](void* data) { return Made::make(std::move(*static_cast<Data*>(data))); },
          [](const void* c_struct) {
            return Made::make(
                Description::from_view(*static_cast<const typename Data::CStruct*>(c_struct)));
          },
          Made::inputs_of};
}

}  // namespace braggbench
