// From blobs to their spectrum on a CPU. A thread draws all blobs into its own slab of the box, in
// the order of the atoms, and the transform skips empty rows and all that the crop leaves out.
#pragma once

#include "ports/common/algorithms/gridded_sum/blobs.hpp"
#include "ports/common/algorithms/gridded_sum/spectrum.hpp"
#include "ports/openmp/context.hpp"

namespace braggbench::ports::openmp {

class SlabTransformer {
 public:
  static constexpr bool kIsOnGpu = false;

  // Declines if the port was built without an FFT.
  explicit SlabTransformer(bb_context& context);

  template <int kGaussians>
  void run(const GridPlan& plan, const Blobs<kGaussians>& blobs, const Folding& folding,
           const CroppedSpectrum& spectrum) const;

 private:
  Context& context_;
};

}  // namespace braggbench::ports::openmp
