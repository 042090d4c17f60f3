// The kernel "fft". kernels/description.hpp says what each part is for.
#include "experiment/dials/map_geometry.hpp"
#include "kernels/common/operation_counts.hpp"
#include "kernels/description.hpp"
#include "kernels/reciprocal_map/parts.hpp"
#include "model/fft.hpp"
#include "reference/fft.hpp"
#include "reference/reciprocal_map.hpp"

namespace braggbench {
namespace {

// Mostly weak, with a few peaks and some negative counts.
std::vector<bb_voxel> draw_voxels(random::Draws& draws, std::uint64_t count, double empty_share) {
  std::vector<bb_voxel> voxels(count);
  for (bb_voxel& voxel : voxels) {
    if (draws.chance(empty_share)) continue;
    voxel.hits = draws.integer(1, 50);
    const double mean = draws.chance(0.01) ? draws.magnitude(10, 1e5) : draws.between(-2, 10);
    voxel.counts = std::round(mean * voxel.hits);
  }
  return voxels;
}

// Keeps the voxels on both sides of the steps from `first` up to `end`.
void crop_grid(Fft& data, std::size_t axis, std::size_t first, std::size_t end) {
  std::size_t stride = 1;
  for (std::size_t later = axis + 1; later < data.size.size(); ++later)
    stride *= data.size.at(later);
  std::vector<bb_voxel> kept;
  for (std::size_t voxel = 0; voxel < data.voxels.size(); ++voxel) {
    const std::size_t place = voxel / stride % data.size.at(axis);
    if (place >= first && place <= end) kept.push_back(data.voxels[voxel]);
  }
  data.voxels = std::move(kept);
  data.size.at(axis) = end - first + 1;
}

struct FftKernel {
  using Data = Fft;
  static constexpr KernelFacts kFacts{
      .number = 7, .has_named_parts = false, .is_flattered_by_cache = true};

  static Fft from_case(const Case& source, std::optional<Model> /*model*/, InputContext& context) {
    if (source.file.has("expt") || source.file.has("detector")) {
      const ReciprocalMap map = map_of_case(source, {}, context);
      const auto view = map.view();
      return {reference::ReciprocalMap(view, reference::kFp64).voxels(), map.geometry.shape.size};
    }
    source.allow_only({"grid", "seed", "expt", "detector"});  // the last two, to be suggested
    const GridSize size = read_grid_size(source);
    random::Draws draws(source.file.integer("seed", 1, 0), 0);
    return {draw_voxels(draws, voxel_count(size), 0.2), size};
  }

  static Fft draw(random::Draws& draws) {
    const GridSize size = draw_grid_size(draws, 20000);
    const double empty_share = draws.one_of({0.0, 0.3, 0.9, 0.999});
    return {draw_voxels(draws, voxel_count(size), empty_share), size};
  }

  template <class Fields>
  static void describe(const Fields& fields, Fft& data) {
    using hdf5::column;
    fields.table("voxels", data.voxels, column("counts", &bb_voxel::counts),
                 column("hits", &bb_voxel::hits));
    fields.field("size", data.size);
  }

  static void check_rules(const Fft& data) {
    require_grid_size(data.size);
    insist(data.voxels.size() == voxel_count(data.size),
           "there must be a voxel for each of the size");
    for (const bb_voxel& voxel : data.voxels)
      insist(voxel.hits == 0 || voxel.hits >= 1, "a voxel's hits must be 0, or 1 or more");
  }

  static Fft from_view(const bb_fft& view) {
    const auto* voxels = static_cast<const bb_voxel*>(view.voxels.host);
    const GridSize size = std::to_array(view.size);
    return {{voxels, voxels + voxel_count(size)}, size};
  }

  static void list_inputs(const bb_fft& problem, ProblemInputs& inputs) {
    inputs.add("bb_fft", &problem, 1, problem.voxels.host);
    inputs.add_image<bb_voxel>("voxels", problem.voxels, voxel_count(std::to_array(problem.size)));
  }

  static std::vector<Oracle> oracles(const bb_fft& view) {
    static constexpr std::array kParts{"Re", "Im"};
    return {grid_oracle<reference::DirectTransform>(
        view, {view.size[0], view.size[1], view.size[2] / 2 + 1}, kParts,
        [](const GridSize& m) { return fmt::format("P({}, {}, {})", m[0], m[1], m[2]); })};
  }

  static void vary(Fft& data, const Variation& variation) {
    variation.roll(data.voxels);
    for (bb_voxel& voxel : data.voxels) {
      variation.shrink(voxel.counts, kFreeChange);
      voxel.counts = std::rint(voxel.counts);
    }
  }

  static Simplifications<Fft> simplifications(const Fft& data) {
    Simplifications<Fft> ways;
    for (std::size_t axis = 0; axis < data.size.size(); ++axis) {
      ways.sizes.push_back({kGridSteps.at(axis), data.size.at(axis) - 1,
                            [axis](Fft& to, std::size_t first, std::size_t end) {
                              crop_grid(to, axis, first, end);
                            }});
    }
    const auto add_voxel_feature = [&](const char* name, bool (*is_such)(bb_voxel)) {
      ways.feature(name, std::any_of(data.voxels.begin(), data.voxels.end(), is_such),
                   [is_such](Fft& to) {
                     for (bb_voxel& voxel : to.voxels) {
                       if (is_such(voxel)) voxel = {std::round(mean_counts(voxel)), 1};
                     }
                   });
    };
    add_voxel_feature("empty voxels", [](bb_voxel voxel) { return voxel.hits == 0; });
    add_voxel_feature("voxels with several hits", [](bb_voxel voxel) { return voxel.hits > 1; });
    return ways;
  }

  static bb_operations least_work(const Fft& problem, const Method& /*method*/) {
    return bytes_moved(problem.work().count * sizeof(bb_voxel) +
                       static_cast<double>(problem.outputs().front().size_bytes()));
  }

  // The bytes of a transform decide its work.
  static std::vector<Fft> lighter_pieces(const Fft& /*whole*/) { return {}; }
  static std::optional<Fft> heavier(const Fft& /*whole*/) { return {}; }
  static std::vector<Fft> with_empty_outputs(const Fft& /*whole*/) { return {}; }
};

}  // namespace

Kernel fft_kernel() { return kernel_from<FftKernel>(); }

}  // namespace braggbench
