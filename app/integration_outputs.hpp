// The files that `integrate` writes. The ending of a name chooses the format.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/commands.hpp"
#include "experiment/dials/outputs/reflection_table.hpp"

namespace braggbench::app {

struct IntegrationResults {
  std::vector<expt::Integrated> reflections;  // by lattice, then z
  std::string spots_tsv{expt::kSpotsHeader};
  std::string png;
};

void claim_integration_outputs(const IntegrateArguments& arguments);

// Refuses a format that cannot hold these experiments, so that this is known before any long work.
void require_possible_outputs(const IntegrateArguments& arguments, const InputFile& list,
                              std::span<const expt::Experiment> experiments);

bool wants_picture(const IntegrateArguments& arguments);

// All files or none. `experiments` were read from `list`, and have the widths that were used.
void write_outputs(const IntegrateArguments& arguments, const InputFile& list,
                   std::span<const expt::Experiment> experiments,
                   const IntegrationResults& results);

}  // namespace braggbench::app
