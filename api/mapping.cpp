#include "api/mapping.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "model/fft.hpp"
#include "runtime/status.hpp"

namespace braggbench {
namespace {

// Returns why not, if the port declines.
std::optional<std::string> try_transform(const WorkingPort& port, const FftProblem& problem,
                                         PattersonGrid& transform) {
  const bb_variant* variant = port.variant_for(problem.kernel());
  if (variant == nullptr) return "it has no fft kernel";
  try {
    const PortJob job(port.session(), *variant, problem);
    job.run();
    job.download(0, std::as_writable_bytes(transform.storage()));
    return std::nullopt;
  } catch (const PortError& error) {
    if (error.status != Status::unsupported) throw;
    return error.what();
  }
}

// Returns the port that did it.
std::string transform_on_host(MappedFrames& mapped, const GridSize& size) {
  const FftProblem problem({mapped.map.storage().data(), nullptr}, size);
  try {
    if (!try_transform(WorkingPort("openmp", "fft", {}), problem, mapped.transform))
      return "openmp";
  } catch (const PortError& error) {
    if (error.status != Status::unavailable) throw;
  }
  try_transform(WorkingPort("reference", "fft", {}), problem, mapped.transform);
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

MappedFrames map_frames(const WorkingPort& port, const ReciprocalMapProblem& problem) {
  const GridShape& shape = problem.geometry().shape;
  MappedFrames mapped{ReciprocalGrid(shape), PattersonGrid(shape), {}};
  const bb_variant& variant = *port.variant_for(problem.kernel());
  std::optional<PortBuffer> on_device;
  {
    const PortJob job(port.session(), variant, problem);
    if (port.session().can_bind_outputs(variant))
      job.bind_output(0, on_device.emplace(port.session(), mapped.map.storage().size_bytes()), 0);
    try {
      job.run();
    } catch (const PortError&) {
      problem.frames().rethrow_read_error();
      throw;
    }
    job.download(0, std::as_writable_bytes(mapped.map.storage()));
  }
  const bb_input voxels = on_device ? bb_input{nullptr, on_device->get()}
                                    : bb_input{mapped.map.storage().data(), nullptr};
  if (const auto reason = try_transform(port, FftProblem(voxels, shape.size), mapped.transform)) {
    mapped.note =
        fmt::format("{} made the transform, which {} declines: {}",
                    transform_on_host(mapped, shape.size), port.session().port().name, *reason);
  }
  require_numbers(mapped);
  return mapped;
}

}  // namespace braggbench
