// Outputs on their way to and from files.
#pragma once

#include <filesystem>
#include <string>

#include "validate/judge.hpp"
#include "validate/problem_file.hpp"

namespace braggbench {

StoredOutputs stored_outputs_of(const Candidate& candidate);
// It refers to the outputs, which must outlive it.
Candidate candidate_of(const StoredOutputs& outputs, Precision precision);

// What another program made of the problem: HDF5 with /outputs or `dataset`, a folder with 0.npy,
// 1.npy and so on, or a kernel's only output as .npy or bare bytes. A wrong size is an InputError.
StoredOutputs read_outputs_for(const Problem& problem, const std::filesystem::path& path,
                               const std::string& dataset);

}  // namespace braggbench
