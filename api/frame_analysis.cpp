#include "api/frame_analysis.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "runtime/status.hpp"

namespace braggbench {
namespace {

PortJob finished_job(const WorkingPort& port, const Problem& problem, const Frames& frames) {
  const bb_variant* variant = port.variant_for(problem.kernel());
  if (variant == nullptr)
    throw PortError(Status::unavailable, "the port has no " + problem.kernel() + " kernel");
  PortJob job(port.session(), *variant, problem);
  try {
    job.run();
  } catch (const PortError&) {
    frames.rethrow_read_error();
    throw;
  }
  return job;
}

template <class Row>
std::vector<Row> download(const PortJob& job, const Problem& problem, std::uint32_t output) {
  const OutputLayout layout = problem.outputs().at(output);
  std::vector<Row> rows((layout.varies ? job.output_bytes(output, layout) : layout.size_bytes()) /
                        sizeof(Row));
  job.download(output, std::as_writable_bytes(std::span(rows)));
  return rows;
}

bool is_sound(const bb_reflection& row) {
  return row.status >= 0 && row.status < kShadowStatus &&
         std::isfinite(row.x + row.y + row.intensity + row.variance + row.background);
}

}  // namespace

FoundSpots find_spots(const WorkingPort& port, const SpotFindingProblem& problem) {
  const PortJob job = finished_job(port, problem, problem.frames());
  return {download<bb_strong_pixel>(job, problem, 0), download<bb_spot>(job, problem, 1)};
}

std::vector<bb_reflection> integrate(const WorkingPort& port, const IntegrationProblem& problem) {
  const PortJob job = finished_job(port, problem, problem.spot_finding().frames());
  std::vector<bb_reflection> table = download<bb_reflection>(job, problem, 0);
  if (!std::all_of(table.begin(), table.end(), is_sound))
    throw PortError(Status::fail, "the reflections hold NaN, infinity or an unknown status");
  return table;
}

}  // namespace braggbench
