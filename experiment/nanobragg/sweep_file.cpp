#include "experiment/nanobragg/sweep_file.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include <unistd.h>

#include "experiment/nanobragg/nexus.hpp"
#include "experiment/nanobragg/nexus_experiment.hpp"
#include "formats/images/panel_stack.hpp"
#include "reference/crystal.hpp"
#include "support/files.hpp"

namespace braggbench {

template <class Pixel>
SweepFile<Pixel>::SweepFile(const std::filesystem::path& path, const Exposure& exposure,
                            const SweepPlan& plan)
    : exposure_(exposure),
      plan_(plan),
      target_(identity_of(path)),
      file_(fmt::format("{}.{}", target_.string(), getpid())) {
  file_.write([&](const hdf5::Handle& file) {
    add_nexus_experiment(hdf5::Node(file), exposure.facts, exposure.detector, plan.frame_count)
        .beam.add("incident_wavelength", exposure.facts.wavelength_A)
        .set("units", "angstrom");
    const PanelStack stack(exposure.detector);
    pixels_.emplace(file, kNexusImagePath,
                    hdf5::Shape{plan.frame_count, stack.height(), stack.width()},
                    Packing::deflated_frames);
    if (!exposure.spots) return;
    orientations_.emplace(file, "/entry/sample/ub_matrix", hdf5::Shape{plan.frame_count, 3, 3})
        .set_units("1/angstrom");
  });
}

template <class Pixel>
void SweepFile<Pixel>::write(std::uint32_t frame, std::span<const Pixel> pixels) {
  const std::vector<Stored> stacked =
      PanelStack(exposure_.detector).of<Stored>([&](std::size_t element, auto, auto) {
        return std::min<Pixel>(pixels[element], std::numeric_limits<Stored>::max());
      });
  file_.write([&](const hdf5::Handle&) {
    pixels_.value().write(frame, stacked);
    if (!orientations_) return;
    // The columns of UB are a*, b* and c* at phi = 0, and the rows of its inverse a, b and c.
    const bb_crystal crystal = crystal_in_frame(exposure_, plan_, frame);
    const Eigen::Matrix<double, 3, 3, Eigen::RowMajor> ub =
        laboratory_to_nexus(exposure_.facts) *
        reference::as_matrix(&crystal.cell_A[0][0]).inverse();
    orientations_->write(frame, {ub.data(), 9});
  });
}

template <class Pixel>
void SweepFile<Pixel>::close() {
  pixels_.reset();
  orientations_.reset();
  file_.close();
}

template class SweepFile<double>;
template class SweepFile<std::uint32_t>;

}  // namespace braggbench
