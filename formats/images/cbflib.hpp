// What we ask of CBFlib. Its parser is left out, since damaged text can crash that.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "formats/images/cbf_arrays.hpp"

namespace braggbench::cbf {

// Of packed or uncompressed data.
void decode_with_cbflib(const Array& array, std::span<std::int32_t> pixels);

// The digest in the form of the header Content-MD5.
std::string digest_of(std::string_view data);

}  // namespace braggbench::cbf
