// The groups of a NeXus file that DIALS reads frames from.
#pragma once

#include <string>
#include <vector>

#include "formats/hdf5/hdf5_contents.hpp"

namespace braggbench {

// Each is the path of the first group of its NX_class. Where there is none it is the usual name,
// which may not exist.
struct GroupPaths {
  std::string entry;
  std::string data;
  std::string instrument;
  std::string detector;
  std::string sample;
  std::string beam;  // of the instrument, or else of the sample
  std::vector<std::string> modules;
  bool is_nxmx = false;
};

// It refuses a detector for which DIALS has a mask or a scale in its code.
GroupPaths find_nexus_groups(const hdf5::Contents& contents);

}  // namespace braggbench
