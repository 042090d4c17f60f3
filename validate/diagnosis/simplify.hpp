// The ways in which a problem can be made smaller or plainer, and still be valid.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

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

  // Adds the ways of another problem. apply(data, change) must make that change to this one.
  template <class Other, class Apply>
  void include(const Simplifications<Other>& ways, Apply apply) {
    for (const auto& size : ways.sizes) {
      const auto keep = [apply, size](Data& data, std::size_t first, std::size_t end) {
        apply(data, [&](Other& other) { size.keep(other, first, end); });
      };
      sizes.push_back({size.unit, size.count, keep});
    }
    for (const auto& one : ways.features)
      features.push_back({one.name, [apply, one](Data& data) { apply(data, one.remove); }});
  }

  std::vector<Feature> features;
  std::vector<Size> sizes;
};

}  // namespace braggbench
