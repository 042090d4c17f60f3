// A problem of any kernel, as the harness sees it. kernels/description.hpp explains each function.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/hdf5/hdf5_fields.hpp"
#include "model/problem.hpp"
#include "runtime/status.hpp"
#include "validate/diagnosis/simplify.hpp"
#include "validate/oracle.hpp"
#include "validate/problem_inputs.hpp"

namespace braggbench {

// A sibling has the sizes, features and work of a problem, but other values in the parts that are
// varied. A kernel with BB_PART_ flags has the first two parts; the third is all that they omit.
inline constexpr std::uint64_t kFirstPart = 1;
inline constexpr std::uint64_t kSecondPart = 2;
inline constexpr std::uint64_t kUnnamedParts = 4;
inline constexpr std::uint64_t kAllParts = kFirstPart | kSecondPart | kUnnamedParts;

// A heavier problem has this many times the terms.
inline constexpr int kHeavierFactor = 16;

// How a variant goes about a problem, as far as its least work depends on that.
struct Method {
  Precision precision;
  std::string variant{};
  bool is_on_gpu = false;
};

class Problem;
using SharedProblem = std::shared_ptr<const Problem>;

// It holds the kernel's own value together with a view of it, so it cannot be moved.
class Problem {
 public:
  Problem() = default;
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  [[nodiscard]] virtual std::string kernel() const = 0;
  // The struct of the kernel's C header, which a port is given.
  [[nodiscard]] virtual const void* c_struct() const = 0;
  [[nodiscard]] virtual ProblemInputs inputs() const = 0;
  [[nodiscard]] virtual std::vector<OutputLayout> outputs() const = 0;
  [[nodiscard]] virtual NominalWork work() const = 0;
  [[nodiscard]] virtual bb_operations least_work(const Method& method) const = 0;
  // They refer to this problem, which must outlive them.
  [[nodiscard]] virtual std::vector<Oracle> oracles() const = 0;
  virtual void require_valid() const = 0;
  virtual void write(const hdf5::FieldWriter& fields) const = 0;

  [[nodiscard]] virtual SharedProblem copy() const = 0;
  // For one seed, a part that is varied gets the same values whichever others are.
  [[nodiscard]] virtual SharedProblem sibling(std::uint64_t seed,
                                              std::uint64_t varied_parts) const = 0;
  [[nodiscard]] virtual std::vector<SharedProblem> lighter_pieces() const = 0;
  // Null if the kernel has none, or if it would pass a limit.
  [[nodiscard]] virtual SharedProblem heavier() const = 0;
  [[nodiscard]] virtual std::vector<SharedProblem> with_empty_outputs() const = 0;
  [[nodiscard]] virtual Simplifications<SharedProblem> simplifications() const = 0;

  // For a caller that knows the kernel. Data is its type in model/, such as Simulation.
  template <class Data>
  [[nodiscard]] const Data& as() const {
    if (kernel() != Data::kKernel) throw std::bad_cast();
    return *static_cast<const Data*>(data());
  }
  template <class Data>
  [[nodiscard]] const typename Data::CStruct& view_as() const {
    if (kernel() != Data::kKernel) throw std::bad_cast();
    return *static_cast<const typename Data::CStruct*>(c_struct());
  }

 private:
  [[nodiscard]] virtual const void* data() const = 0;
};

// The size of the reference's work on a problem: its nominal terms, or the pixels of its frames.
inline double reference_terms(const Problem& problem) {
  const bb_frames* frames = problem.inputs().frames;
  return frames == nullptr ? problem.work().count
                           : static_cast<double>(frames->pixel_count) * frames->frame_count;
}

}  // namespace braggbench
