// The ways in which a problem can be made smaller or plainer, and still be valid.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "datasets/problem_data.hpp"

namespace braggbench {

// Each way applies to the problem that it was listed for, and makes it strictly simpler.
template <class Data>
struct Simplifications {
  using Change = std::function<void(Data&)>;
  struct Feature {
    std::string name;
    Change remove;
  };
  struct Size {
    std::string unit;  // in the plural
    std::size_t count;
    // Keeps the items from `first` up to, but without, `end`.
    std::function<void(Data&, std::size_t first, std::size_t end)> keep;
  };

  void feature(std::string name, bool is_present, Change remove) {
    if (is_present) features.push_back({std::move(name), std::move(remove)});
  }

  // For a list that nothing else refers to; `list_in` returns it from the problem.
  template <class ListIn>
  void list(std::string unit, const Data& data, ListIn list_in) {
    sizes.push_back({std::move(unit), list_in(data).size(),
                     [list_in](Data& changed, std::size_t first, std::size_t end) {
                       auto& items = list_in(changed);
                       items = {items.begin() + first, items.begin() + end};
                     }});
  }

  std::vector<Feature> features;
  std::vector<Size> sizes;
};

// A grid has at least two voxels along an axis, so its sizes are counted in the steps between them.
inline constexpr std::array kGridSteps{"steps along h", "steps along k", "steps along l"};

Simplifications<Simulation> simplifications_of(const Simulation& data);
Simplifications<Background> simplifications_of(const Background& data);
Simplifications<NoiseData> simplifications_of(const NoiseData& data);
Simplifications<DirectSum> simplifications_of(const DirectSum& data);
Simplifications<SpotFindingData> simplifications_of(const SpotFindingData& data);
Simplifications<IntegrationData> simplifications_of(const IntegrationData& data);
Simplifications<ReciprocalMapData> simplifications_of(const ReciprocalMapData& data);
Simplifications<FftData> simplifications_of(const FftData& data);

}  // namespace braggbench
