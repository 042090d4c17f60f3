// The names of the files that a command is to write.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace braggbench::app {

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

// Refuses a name whose ending promises another format than those `written`. The first of them is
// for names that promise none, such as /dev/stdout, x.out or run.1.
void require_ending(std::string_view option, const std::filesystem::path& name,
                    std::initializer_list<std::string_view> written);

// Every command calls it as soon as it knows its outputs. It refuses one that cannot be written, or
// that would overwrite an input, another output or a file of a campaign. Empty names are skipped.
void claim_outputs(const std::vector<std::filesystem::path>& outputs);

// For names that a user gave, of which an empty one is a mistake.
void claim_named_outputs(const std::vector<std::string>& outputs);

}  // namespace braggbench::app
