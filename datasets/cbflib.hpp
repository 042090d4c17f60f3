// What we ask of CBFlib: the other compressions, frames of several arrays, and MD5.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "datasets/frame_source.hpp"

namespace braggbench::cbflib {

// `extents` are those of the file's arrays, in order. The panels are the sections that
// _array_structure_list_section cuts from them, or else the arrays themselves.
FrameSource decode(std::string_view content, const std::vector<Extent>& extents, bool is_unsigned);

// As Content-MD5 gives it.
std::string digest_of(std::string_view data);

}  // namespace braggbench::cbflib
