#include "api/solving.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "api/logging.hpp"
#include "experiment/lattices/lattice_problem.hpp"
#include "model/fft.hpp"
#include "reference/lattices.hpp"
#include "runtime/own_ports.hpp"
#include "support/parallel.hpp"

namespace braggbench {
namespace {

// The view must outlive the job.
template <class Data>
PortJob uploaded(const WorkingPort& port, const typename Data::CStruct& view) {
  const bb_variant* variant = port.variant_for(Data::kKernel);
  if (variant == nullptr)
    throw PortError(Status::unavailable, fmt::format("the port has no {} kernel", Data::kKernel));
  return {port.session(), *variant, &view};
}

template <class Row>
std::vector<Row> download(const PortJob& job, const std::vector<OutputLayout>& layouts,
                          std::uint32_t output) {
  const OutputLayout layout = layouts.at(output);
  std::vector<Row> rows((layout.varies ? job.output_bytes(output, layout) : layout.size_bytes()) /
                        sizeof(Row));
  job.download(output, std::as_writable_bytes(std::span(rows)));
  return rows;
}

bb_frames with_pixels(bb_frames frames, const std::int32_t* pixels) {
  frames.pixels.host = pixels;
  frames.read_frame = nullptr;
  frames.chunks = nullptr;
  return frames;
}

bool is_sound(const bb_reflection& row) {
  return row.status >= 0 && row.status < kShadowStatus &&
         std::isfinite(row.x + row.y + row.intensity + row.variance + row.background);
}

// Returns why not, if the port declines.
std::optional<std::string> try_transform(const WorkingPort& port, const bb_fft& problem,
                                         PattersonGrid& transform) {
  if (port.variant_for(Fft::kKernel) == nullptr) return "it has no fft kernel";
  try {
    const PortJob job = uploaded<Fft>(port, problem);
    job.run();
    job.download(0, std::as_writable_bytes(transform.storage()));
    return std::nullopt;
  } catch (const PortError& error) {
    if (error.status != Status::unsupported && !error.is_out_of_memory()) throw;
    return error.what();
  }
}

// Returns the port that did it.
std::string transform_on_host(const bb_fft& problem, PattersonGrid& transform) {
  std::string name = fastest_cpu_port();
  try {
    if (!try_transform(WorkingPort(name, Fft::kKernel, {}), problem, transform)) return name;
  } catch (const PortError& error) {
    if (error.status != Status::unavailable) throw;
  }
  try_transform(WorkingPort("reference", Fft::kKernel, {}), problem, transform);
  return "reference";
}

void require_numbers(MappedFrames& mapped) {
  constexpr double kLargestSum = 0x1p63;
  const auto is_sum = [](bb_voxel voxel) {
    return std::abs(voxel.counts) < kLargestSum && voxel.hits >= 0 && voxel.hits < kLargestSum;
  };
  const auto is_finite = [](std::complex<double> z) { return std::isfinite(z.real() + z.imag()); };
  const std::span voxels = mapped.map.storage();
  const std::span points = mapped.transform.storage();
  if (!std::all_of(voxels.begin(), voxels.end(), is_sum) ||
      !std::all_of(points.begin(), points.end(), is_finite)) {
    throw PortError(Status::fail, "the map or its transform holds NaN, infinity or negative hits");
  }
}

}  // namespace

bool decodes_chunks(const WorkingPort& port) {
  const OwnPort* own = own_port_named(port.session().port().name);
  const bb_variant* variant = port.variant_for(Integration::kKernel);
  return own != nullptr && own->is_gpu && variant != nullptr &&
         std::string_view(variant->name) == "tuned";
}

FoundSpots find_spots(const WorkingPort& port, const SpotFinding& search,
                      const std::int32_t* pixels) {
  auto view = search.view();
  if (pixels != nullptr) view.frames = view.keep(with_pixels(*view.frames, pixels));
  const PortJob job = uploaded<SpotFinding>(port, view);
  FrameFeed::with_read_errors(*view.frames, [&] { job.run(); });
  return {download<bb_strong_pixel>(job, search.outputs(), 0),
          download<bb_spot>(job, search.outputs(), 1)};
}

std::vector<bb_reflection> integrate(const WorkingPort& port, const Integration& integration,
                                     const std::int32_t* pixels) {
  auto view = integration.view();
  if (pixels != nullptr) {
    bb_spot_finding* search = view.keep(*view.spot_finding);
    search->frames = view.keep(with_pixels(*search->frames, pixels));
    view.spot_finding = search;
  }
  const PortJob job = uploaded<Integration>(port, view);
  FrameFeed::with_read_errors(*view.spot_finding->frames, [&] { job.run(); });
  auto table = download<bb_reflection>(job, integration.outputs(), 0);
  if (!std::all_of(table.begin(), table.end(), is_sound))
    throw PortError(Status::fail, "the reflections hold NaN, infinity or an unknown status");
  return table;
}

std::vector<std::vector<CellAxes>> find_lattices(const WorkingPort& port, const Indexing& problem) {
  const auto view = problem.view();
  const PortJob job = uploaded<Indexing>(port, view);
  job.run();
  const auto found = download<CellAxes>(job, problem.outputs(), 0);
  std::vector<std::vector<CellAxes>> lattices(problem.spot_counts.size());
  constexpr std::uint64_t kFramesForThread = 256;
  in_parallel(lattices.size(), kFramesForThread, [&](std::uint64_t frame, std::size_t /*worker*/) {
    for (const CellAxes& axes_A :
         std::span(found).subspan(frame * problem.max_lattices, problem.max_lattices)) {
      if (axes_A == CellAxes{}) continue;
      const auto basis_A =
          reference::matched(matrix_of(axes_A), matrix_of(problem.cell_A), problem.most_strain);
      if (!basis_A)
        throw PortError(Status::fail, "it found a lattice that is not that of the cell");
      lattices[frame].push_back(axes_of(*basis_A));
    }
  });
  return lattices;
}

namespace {

MappedFrames map_and_transform(const WorkingPort& port, const ReciprocalMap& problem,
                               const Log& log) {
  const GridShape& shape = problem.geometry.shape;
  MappedFrames mapped{ReciprocalGrid(shape), PattersonGrid(shape)};
  std::optional<PortBuffer> on_device;
  {
    const auto view = problem.view();
    const PortJob job = uploaded<ReciprocalMap>(port, view);
    if (port.session().can_bind_outputs(*port.variant_for(ReciprocalMap::kKernel)))
      job.bind_output(0, on_device.emplace(port.session(), mapped.map.storage().size_bytes()), 0);
    FrameFeed::with_read_errors(*view.frames, [&] { job.run(); });
    job.download(0, std::as_writable_bytes(mapped.map.storage()));
  }

  const bb_fft on_host{sizeof on_host,
                       {mapped.map.storage().data(), nullptr},
                       {shape.size[0], shape.size[1], shape.size[2]}};
  bb_fft on_port = on_host;
  if (on_device) on_port.voxels = {nullptr, on_device->get()};
  if (const auto reason = try_transform(port, on_port, mapped.transform)) {
    tell(log, fmt::format("{} made the transform, which {} cannot: {}",
                          transform_on_host(on_host, mapped.transform), port.session().port().name,
                          *reason));
  }
  require_numbers(mapped);
  return mapped;
}

}  // namespace

// Frames come in pieces already, and the port interface has no way to ask for a part of the grid.
MappedFrames map_frames(const WorkingPort& port, const ReciprocalMap& problem, const Log& log) {
  try {
    return map_and_transform(port, problem, log);
  } catch (const PortError& error) {
    if (!error.is_out_of_memory()) throw;
    const std::string stand_in = fastest_cpu_port();
    tell(log, fmt::format("{} makes the map, which is too large for {}: {}", stand_in,
                          port.session().port().name, error.what()));
    return map_and_transform(WorkingPort(stand_in, ReciprocalMap::kKernel, {}), problem, log);
  }
}

}  // namespace braggbench
