// Short ways to state an input and what becomes of it.
#pragma once

#include <string>

#include <gmock/gmock.h>

#include "experiment/nanobragg/exposure.hpp"
#include "support/input_error.hpp"
#include "tests/helpers/program.hpp"

namespace braggbench::test {

// A small crystal and detector, which `flags` add to or override.
inline Recipe recipe_with(const std::string& flags, Model model = Model::nanobragg) {
  Recipe recipe;
  recipe.model = model;
  parse_flags(
      split_on_blanks("-cell 23 29 34 -default_F 10 -detpixels_f 6 -detpixels_s 4 " + flags), {},
      recipe.flags);
  return recipe;
}

inline Exposure exposure_with(const std::string& flags, Model model = Model::nanobragg) {
  InputContext context;
  return build_exposure(recipe_with(flags, model), context);
}

inline Simulation spots_with(const std::string& flags, Model model = Model::nanobragg) {
  return exposure_with(flags, model).spots.value();
}

// The message of the InputError that `action` throws.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was accepted";
}

}  // namespace braggbench::test
