// The variants `gridded` and `gridded-mixed` of the direct sum, and the order of their steps.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "ports/common/algorithms/direct_sum/inputs.hpp"
#include "ports/common/algorithms/gridded_sum/blobs.hpp"
#include "ports/common/algorithms/gridded_sum/spectrum.hpp"
#include "ports/common/interface/function_table.hpp"

namespace braggbench::ports {

// A Transformer turns blobs into their spectrum, as atomic_transformer.hpp does.
template <class Device, class Transformer, bool kMixed>
class GriddedSum : public DirectSumInputs {
 public:
  explicit GriddedSum(bb_context& context) : DirectSumInputs(context), context_(context) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): a task knows its inputs' type
  void load(const bb_direct_sum& problem, std::uint64_t unchanged_parts) {
    const bool is_update = problem_ != nullptr;
    DirectSumInputs::load(problem, unchanged_parts);
    if (!is_update && !plan()) {
      throw Refusal(BB_UNSUPPORTED,
                    "a grid that is accurate enough would be too large or too slow for these atoms "
                    "and indices; the variant tuned takes any sum");
    }
  }

  // Returns false if an update has brought a problem that `load` would decline.
  bool run(Complex64* factors) {
    const std::optional<GridPlan> grid = plan();
    if (!grid) return false;
    const std::vector<bb_operator> symmetry(
        problem_->symmetry,
        problem_->symmetry + (grid->applies_symmetry_last ? problem_->symmetry_count : 0));
    Tables tables{};
    std::tie(tables.placements, tables.symmetry, tables.tapers[0], tables.tapers[1],
             tables.tapers[2]) =
        plan_.place_together(grid->placements, symmetry, taper_along(*grid, 0),
                             taper_along(*grid, 1), taper_along(*grid, 2));
    tables.spectrum = {grid->crop, plan_.allocate<SpectrumPoint>(grid->crop.count.volume())};
    add_part<kRealGaussians>(*grid, tables, factors);
    if (grid->has_imaginary_part) add_part<kImaginaryGaussians>(*grid, tables, factors);
    return true;
  }

 private:
  struct Tables {
    const Placement* placements;
    const bb_operator* symmetry;
    const double* tapers[3];
    CroppedSpectrum spectrum;
  };

  std::optional<GridPlan> plan() {
    plan_.clear();
    const auto of_positions = [&](const std::vector<Placement>& placements) {
      return survey(PlacedAtoms{on_device_.atoms, plan_.place(placements), on_device_.atom_count,
                                static_cast<std::uint32_t>(placements.size())});
    };
    std::optional<GridPlan> grid =
        plan_grid(*problem_, {kMixed, Transformer::kIsOnGpu},
                  {[&] { return survey(IndexReach{on_device_}); }, of_positions});
    constexpr double kAlwaysBearableTerms = Transformer::kIsOnGpu ? 2e9 : 1e8;
    const double direct_terms = terms_of(*problem_) * static_cast<double>(problem_->index_count);
    if (grid && grid->cost_terms > std::max(kAlwaysBearableTerms, 30 * direct_terms)) grid.reset();
    return grid;
  }

  template <class Source>
  Maxima survey(const Source& source) {
    constexpr std::uint64_t kMostChunksForTheHost = 512;
    const std::uint64_t chunks = (source.count() - 1) / kSurveyChunk + 1;
    const std::unique_ptr<bb_buffer> buffer = context_.allocate(chunks * sizeof(Maxima));
    auto* const maxima = reinterpret_cast<Maxima*>(buffer->data());
    device_.each(chunks, TakeMaxima<Source>{source, maxima});
    if (chunks > kMostChunksForTheHost) return survey(EarlierMaxima{maxima, chunks});
    std::vector<Maxima> on_host(chunks);
    buffer->read(0, on_host.data(), chunks * sizeof(Maxima));
    return maxima_of(EarlierMaxima{on_host.data(), chunks});
  }

  template <int kGaussians>
  void add_part(const GridPlan& grid, const Tables& tables, Complex64* factors) {
    const PlacedAtoms placed{on_device_.atoms, tables.placements, on_device_.atom_count,
                             static_cast<std::uint32_t>(grid.placements.size())};
    const Blobs<kGaussians> blobs{
        placed,       on_device_.species, grid.period, grid.covariance_per_A2,
        grid.blur_A2, grid.cutoff,        grid.box};
    const Steps origin{{origin_along(grid, 0), origin_along(grid, 1), origin_along(grid, 2)}};
    Folding folding{grid.box.count, {}, grid.size, {}};
    for (int axis = 0; axis < 3; ++axis) {
      folding.shift[axis] = grid.box.first[axis] - origin[axis];
      folding.tapers[axis] = tables.tapers[axis];
    }
    transformer_.run(grid, blobs, folding, tables.spectrum);

    const Mat3 to_points{grid.size[0] * grid.to_cycles.x, grid.size[1] * grid.to_cycles.y,
                         grid.size[2] * grid.to_cycles.z};
    const ReadSpectrum read{
        on_device_, tables.spectrum, to_points, grid.blur_A2, kGaussians == kImaginaryGaussians,
        factors};
    if (grid.window_width == 0) {
      device_.each(output_count(),
                   LookUpFactors{read, tables.symmetry,
                                 grid.applies_symmetry_last ? problem_->symmetry_count : 0});
    } else {
      interpolate(grid, read,
                  Vec3{1.0 * origin[0], 1.0 * origin[1], 1.0 * origin[2]} * grid.to_cycles);
    }
  }

  template <std::size_t kChoice = 0>
  void interpolate(const GridPlan& grid, const ReadSpectrum& read, Vec3 origin) {
    if constexpr (kChoice < kWindowWidths.size()) {
      constexpr int kWidth = kWindowWidths[kChoice];
      if (grid.window_width != kWidth) return interpolate<kChoice + 1>(grid, read, origin);
      device_.each(output_count(), InterpolateFactors<kWidth>(read, origin, grid.window_beta));
    }
  }

  bb_context& context_;
  Device device_{context_};
  Transformer transformer_{context_};
};

// kRunDirectly is the port's tuned sum.
template <auto kRunDirectly, class Context, class Inputs>
void run_gridded(Context& context, Inputs& inputs, Complex64* factors) {
  if (!inputs.run(factors)) kRunDirectly(context, inputs, factors);
}

template <auto kRunDirectly, class Context, class Device, class Transformer>
std::vector<bb_variant> with_gridded_variants(std::vector<bb_variant> variants) {
  using Exact = GriddedSum<Device, Transformer, false>;
  using Mixed = GriddedSum<Device, Transformer, true>;
  variants.push_back(make_variant<run_gridded<kRunDirectly, Context, Exact>>("gridded", BB_FP64));
  variants.push_back(
      make_variant<run_gridded<kRunDirectly, Context, Mixed>>("gridded-mixed", BB_MIXED));
  return variants;
}

}  // namespace braggbench::ports
