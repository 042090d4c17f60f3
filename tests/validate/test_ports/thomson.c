#include "tests/validate/test_ports/thomson.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bb_status thomson_upload(bb_context* context, const void* problem, bb_job** job, bb_text* reason) {
  const bb_simulation* simulation = problem;
  const uint32_t* cells = simulation->crystal->cell_count;
  if (cells[0] * cells[1] * cells[2] != 1) {
    snprintf(reason->text, sizeof reason->text, "only one unit cell");
    return BB_UNSUPPORTED;
  }
  const uint64_t count = simulation->detector->pixel_count;
  *job = calloc(1, sizeof **job + count * sizeof(double));
  if (*job == NULL) return BB_ERROR;
  (*job)->problem = simulation;
  (*job)->pixel_count = count;
  (*job)->output = (*job)->storage;
  return BB_OK;
}

/* I = r_e^2 fluence Omega F^2 */
bb_status thomson_run(bb_job* job, bb_text* reason) {
  const bb_panel* panel = job->problem->detector->panels;
  const double amplitude = job->problem->crystal->default_amplitude;
  const double edge_m = panel->pixel_size_m;
  for (uint64_t element = 0; element < job->pixel_count; ++element) {
    const uint64_t i = element % panel->fast_count;
    const uint64_t j = element / panel->fast_count;
    double distance_m = 0;
    double length_squared_m2 = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double position_m = panel->origin_m[axis] + edge_m * (i + 0.5) * panel->fast[axis] +
                                edge_m * (j + 0.5) * panel->slow[axis];
      distance_m += panel->origin_m[axis] * panel->normal[axis];
      length_squared_m2 += position_m * position_m;
    }
    const double solid_angle = edge_m * edge_m * distance_m / pow(length_squared_m2, 1.5);
    job->output[element] = BB_ELECTRON_RADIUS_SQUARED_M2 * job->problem->beam->fluence_per_m2 *
                           solid_angle * amplitude * amplitude;
  }
  ++job->runs;
  return BB_OK;
}

bb_status thomson_download(bb_job* job, uint32_t output, void* host, uint64_t size_bytes,
                           bb_text* reason) {
  memcpy(host, job->output, size_bytes);
  return BB_OK;
}

void thomson_release(bb_job* job) { free(job); }
