// Files of detector frames.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/set.h>

#include "experiment/dials/map_geometry.hpp"
#include "experiment/rules.hpp"
#include "formats/hdf5/hdf5.hpp"
#include "formats/images/frame_file.hpp"
#include "python/bindings/arrays.hpp"
#include "python/bindings/parts.hpp"
#include "support/input_error.hpp"

namespace braggbench::python {
namespace {

using Pixels = nb::ndarray<std::int32_t, nb::c_contig, nb::device::cpu>;

void read_masked(const FrameFile& file, std::uint32_t frame, const Pixels& array) {
  insist(frame < file.frame_count() && array.size() == file.shape().pixel_count(),
         "the frame must exist and fit its array");
  const std::span pixels(array.data(), array.size());
  without_gil([&] {
    file.read(frame, pixels);
    file.mask_invalid(pixels);
  });
}

std::set<std::filesystem::path> images_of(const std::filesystem::path& expt_file) {
  InputContext context;
  std::set<std::filesystem::path> files;
  for (const expt::Experiment& experiment :
       expt::read_experiments_to_map(read_file(expt_file), context)) {
    for (const auto& image : experiment.images) files.insert(image.file);
  }
  return files;
}

}  // namespace

void bind_frame_files(nb::module_& core) {
  core.def("is_hdf5_file", hdf5::is_hdf5_file);
  core.def("images_of", images_of, nb::call_guard<nb::gil_scoped_release>());
  nb::class_<FrameFile>(core, "FrameFile")
      .def(nb::init<const std::filesystem::path&>(), nb::call_guard<nb::gil_scoped_release>())
      .def("shape",
           [](const FrameFile& file) {
             const FrameShape shape = file.shape();
             return nb::make_tuple(file.frame_count(), shape.panels, shape.slow_count,
                                   shape.fast_count);
           })
      .def("holds_reals", &FrameFile::holds_reals)
      .def("most_trusted", &FrameFile::most_trusted)
      .def("read", read_masked, nb::arg(), nb::arg().noconvert());
}

}  // namespace braggbench::python
