// What all our NeXus files share: the instrument and the sample.
#pragma once

#include <cstdint>
#include <optional>

#include "experiment/nanobragg/exposure.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "support/geometry.hpp"

namespace braggbench {

// To the McStas frame: z along the beam, and x against the polar axis, which is horizontal.
Matrix3d laboratory_to_nexus(const ExposureFacts& facts);

struct NexusGroups {
  hdf5::Node entry;
  hdf5::Node beam;
  hdf5::Node data;
};

// The caller adds `incident_wavelength` to the beam, and `data` to the data. In a sweep, `facts`
// are those of the first frame.
NexusGroups add_nexus_experiment(const hdf5::Node& file, const ExposureFacts& facts,
                                 const Detector& detector,
                                 std::optional<std::uint32_t> sweep_frames = {});

}  // namespace braggbench
