// Bitshuffle-LZ4 as a filter of the HDF5 library, for datasets whose chunks are written whole.
#pragma once

#include "formats/hdf5/hdf5.hpp"

namespace braggbench::hdf5 {

// From then on the library decodes such chunks with our code, and ignores any plug-in.
void register_bitshuffle();

// Adds the filter to the creation options of a dataset of 4-byte elements.
void set_bitshuffle(const Handle& options);

}  // namespace braggbench::hdf5
