// A run as it may leave its site.
#pragma once

#include <string>
#include <vector>

#include "bench/run.hpp"

namespace braggbench {

// The names of this host and this user, and the folders that they work in.
std::vector<std::string> names_of_this_site();

// Leaves out the scheduler's job. In all free text, "[private]" replaces each word with a slash
// and each of the names.
Run made_anonymous(Run run, std::vector<std::string> names);

}  // namespace braggbench
