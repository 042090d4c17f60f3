// braggbench._core, on which the Python package is built. _core.pyi describes it.
#include <nanobind/stl/filesystem.h>

#include "api/braggbench.hpp"
#include "python/bindings/arrays.hpp"
#include "python/bindings/parts.hpp"
#include "support/files.hpp"

namespace braggbench::python {
namespace {

void raise_as(const char* name, const std::exception& error) {
  const nb::object type = nb::module_::import_("braggbench.errors").attr(name);
  PyErr_SetObject(type.ptr(), text_of(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise_as("InputError", error);
  } catch (const PortError& error) {
    raise_as("PortError", error);
  }
}

}  // namespace
}  // namespace braggbench::python

// NOLINTNEXTLINE: the macro's own code
NB_MODULE(_core, core) {
  using namespace braggbench::python;
  nb::set_leak_warnings(false);  // an engine that a fork has orphaned is never destroyed
  nb::register_exception_translator(translate);
  core.def("installation_root", braggbench::installation_root);
  bind_engine(core);
  bind_frame_files(core);
  bind_problems(core);
}
