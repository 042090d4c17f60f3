// Keeps a process that reads files for others inside some folders, whatever names or links lead
// out.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace braggbench {

// After all links are followed. The folder must be canonical, and the path need not exist.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// From now on `note_input` refuses all but plain files in these folders. Call it before any thread
// starts.
void confine_inputs(const std::vector<std::filesystem::path>& folders);
bool inputs_are_confined();
bool may_be_read(const std::filesystem::path& path);
void require_confined(const std::filesystem::path& path);

[[noreturn]] void reject_trespass(const std::string& message);
// The first such refusal since the last call. A reader may have taken it for an absent part.
std::optional<std::string> take_trespass();

}  // namespace braggbench
