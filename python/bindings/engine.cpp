// The engine. It never calls back into Python, which looks at its messages and progress instead.
#include <atomic>
#include <bit>
#include <mutex>

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "api/braggbench.hpp"
#include "experiment/lattices/lattice_problem.hpp"
#include "python/bindings/arrays.hpp"
#include "python/bindings/parts.hpp"

namespace braggbench::python {
namespace {

namespace fs = std::filesystem;
using Cell = std::array<double, 9>;

struct WatchedEngine {
  WatchedEngine(const std::string& port, int device, int threads)
      : engine({port, device, threads, log()}) {}

  Log log() {
    return {[this](const std::string& message) {
              const std::lock_guard lock(mutex);
              messages.push_back(message);
            },
            [this] { return is_cancelled.load(); }, [this](double share) { share_done = share; },
            [this] { ++frames_read; }};
  }

  void begin() {
    is_cancelled = false;
    share_done = 0;
    frames_read = 0;
  }

  nb::list take_messages() {
    const std::lock_guard lock(mutex);
    nb::list texts;
    for (const std::string& message : std::exchange(messages, {})) texts.append(text_of(message));
    return texts;
  }

  std::atomic<bool> is_cancelled = false;
  std::atomic<double> share_done = 0;
  std::atomic<std::uint64_t> frames_read = 0;
  std::mutex mutex;
  std::vector<std::string> messages;
  Engine engine;
};

// Panels of one size get an axis, and those of several sizes make one flat list.
std::vector<std::size_t> shape_of(const Exposure& exposure) {
  const std::vector<bb_panel>& panels = exposure.detector.panels;
  const std::size_t slow = panels.front().slow_count;
  const std::size_t fast = panels.front().fast_count;
  if (panels.size() == 1) return {slow, fast};
  const auto is_alike = [&](const bb_panel& panel) {
    return panel.slow_count == slow && panel.fast_count == fast;
  };
  if (std::ranges::all_of(panels, is_alike)) return {panels.size(), slow, fast};
  return {exposure.detector.pixel_count()};
}

std::optional<Cell> cell_of(const Exposure& exposure) {
  if (!exposure.spots) return std::nullopt;
  return std::bit_cast<Cell>(exposure.spots->crystal.settings.cell_A);
}

SharedExposure exposure(WatchedEngine& self, const nb::bytes& flags, const std::string& model,
                        const std::optional<fs::path>& structure,
                        const std::vector<std::string>& background) {
  const std::string text(flags.c_str(), flags.size());
  return {without_gil([&] {
    return std::make_shared<const Exposure>(
        self.engine.exposure(text, {model, structure.value_or(""), background}));
  })};
}

nb::object shoot(WatchedEngine& self, const SharedExposure& shared,
                 const std::optional<Cell>& cell_A, std::optional<std::uint64_t> seed,
                 std::uint32_t number, bool on_device) {
  Shot shot{cell_A, {}, on_device};
  if (seed) shot.noise = {*seed, number};
  const ShotImage image = without_gil([&] { return self.engine.shoot(shared.exposure, shot); });
  const std::vector<std::size_t> shape = shape_of(*shared.exposure);
  const nb::ndarray<> array(image.pixels.get(), shape.size(), shape.data(), keeping(image.pixels),
                            nullptr, seed ? nb::dtype<std::uint32_t>() : nb::dtype<double>(),
                            static_cast<int>(image.memory), image.device);
  return on_device ? nb::cast(nb::ndarray<nb::array_api>(array)) : nb::cast(Array(array));
}

nb::tuple structure_factors(WatchedEngine& self, const fs::path& file,
                            const InputArray<double, nb::shape<-1, 3>>& indices,
                            std::optional<double> dmin_A, std::optional<double> energy_eV) {
  const auto* first = reinterpret_cast<const FractionalIndex*>(indices.data());
  DirectSum sum = without_gil([&] {
    return self.engine.direct_sum(file, {{first, first + indices.shape(0)}, dmin_A, energy_eV});
  });
  auto factors = without_gil([&] { return self.engine.structure_factors(sum); });
  return nb::make_tuple(table_of<double>(std::move(sum.indices)),
                        table_of<double>(std::move(factors)));
}

// The axes are frames, panels, rows and columns. No spot depends on where a panel lies.
Array find_spots(WatchedEngine& self, const InputArray<std::int32_t, nb::ndim<4>>& pixels,
                 bool is_sweep, std::array<std::int32_t, 2> trusted, const SpotCriteria& criteria) {
  const auto length = [&](int axis) { return static_cast<std::uint32_t>(pixels.shape(axis)); };
  FrameLayout layout{{}, length(0), is_sweep};
  for (std::uint64_t n = 0; n < length(1); ++n) {
    layout.panels.push_back({{0, 0, -1},
                             {1, 0, 0},
                             {0, 1, 0},
                             n * length(2) * length(3),
                             length(3),
                             length(2),
                             trusted[0],
                             trusted[1]});
  }
  return table_of<double>(without_gil([&] {
    return self.engine.find_spots(layout, {pixels.data(), pixels.size()}, criteria).spots;
  }));
}

// A row for each lattice, in the setting of the cell that is given, and the end of each frame's
// rows.
std::pair<Array, std::vector<std::size_t>> find_lattices(
    WatchedEngine& self, const InputArray<double, nb::shape<-1, 3>>& spots_per_A,
    const std::vector<std::uint32_t>& counts, const InputArray<double, nb::shape<3, 3>>& axes_A,
    std::uint32_t most) {
  const Matrix3d cell_A = Matrix3d(axes_A.data()).transpose();
  Indexing problem = lattice_problem(cell_A, most);
  const auto* first = reinterpret_cast<const std::array<double, 3>*>(spots_per_A.data());
  problem.spots_per_A.assign(first, first + spots_per_A.shape(0));
  problem.spot_counts = counts;
  auto found = without_gil([&] { return self.engine.find_lattices(problem); });
  const Matrix3d from_reduced = (cell_A * matrix_of(problem.cell_A).inverse()).array().rint();
  std::vector<CellAxes> rows;
  std::vector<std::size_t> ends;
  for (const std::vector<CellAxes>& of_frame : found) {
    for (const CellAxes& lattice_A : of_frame)
      rows.push_back(axes_of(from_reduced * matrix_of(lattice_A)));
    ends.push_back(rows.size());
  }
  return {table_of<double>(std::move(rows)), ends};
}

// Its columns are those of REFLECTION in results.py, with a status as its number.
Array integrate(WatchedEngine& self, const fs::path& file, std::optional<double> dmin_A,
                std::optional<double> gain, const std::array<std::optional<double>, 3>& widths) {
  const Reflections reflections = without_gil([&] {
    return self.engine.integrate(file, {dmin_A, gain, {widths[0], widths[1], widths[2]}});
  });
  std::vector<std::array<double, 14>> rows;
  rows.reserve(reflections.rows.size());
  for (const IntegratedReflection& row : reflections.rows) {
    const auto status =
        std::ranges::find(kReflectionStatuses, row.status) - kReflectionStatuses.begin();
    rows.push_back({1.0 * row.lattice, 1.0 * row.index[0], 1.0 * row.index[1], 1.0 * row.index[2],
                    static_cast<double>(status), row.intensity, row.variance, row.correction,
                    row.partiality, row.d_A, 1.0 * row.panel, row.x, row.y, row.z});
  }
  return table_of<double>(std::move(rows));
}

nb::tuple map_frames(WatchedEngine& self, const fs::path& file,
                     std::optional<std::uint32_t> lattice, const std::optional<GridSize>& size,
                     std::uint32_t voxels_per_index) {
  const auto mapped = std::make_shared<MappedFrames>(without_gil([&] {
    return self.engine.map(file, {lattice, size, voxels_per_index});
  }));
  const auto length = [&](int axis) {
    return static_cast<std::size_t>(mapped->map.axis(axis).count);
  };
  const auto pairs = [&](void* first, std::size_t last_length) {
    return Array(first, {length(0), length(1), last_length, 2}, keeping(mapped), {},
                 nb::dtype<double>());
  };
  return nb::make_tuple(pairs(mapped->map.storage().data(), length(2)),
                        pairs(mapped->transform.storage().data(), length(2) / 2 + 1),
                        mapped->cell_A);
}

}  // namespace

void bind_engine(nb::module_& core) {
  core.attr("REFLECTION_STATUSES") = nb::cast(kReflectionStatuses);
  nb::class_<SpotCriteria>(core, "SpotCriteria")
      .def(nb::init<double, double, double, double, std::uint32_t, std::uint32_t, std::uint32_t,
                    std::uint32_t>());
  nb::class_<SharedExposure>(core, "Exposure")
      .def("shape", [](const SharedExposure& self) { return shape_of(*self.exposure); })
      .def("cell_A", [](const SharedExposure& self) { return cell_of(*self.exposure); });
  nb::class_<WatchedEngine>(core, "Engine")
      .def(nb::init<const std::string&, int, int>())
      .def("begin", &WatchedEngine::begin)
      .def("cancel", [](WatchedEngine& self) { self.is_cancelled = true; })
      .def("share_done", [](const WatchedEngine& self) { return self.share_done.load(); })
      .def("frames_read", [](const WatchedEngine& self) { return self.frames_read.load(); })
      .def("take_messages", &WatchedEngine::take_messages)
      .def("variant_for",
           [](WatchedEngine& self, const std::string& kernel) {
             return without_gil([&] { return self.engine.variant_for(kernel); });
           })
      .def("exposure", exposure)
      .def("shoot", shoot)
      .def("structure_factors", structure_factors)
      .def("find_spots", find_spots)
      .def("find_lattices", find_lattices)
      .def("integrate", integrate)
      .def("map", map_frames);
}

}  // namespace braggbench::python
