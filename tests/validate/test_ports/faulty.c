/* A port with a variant for each way to misbehave. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/validate/test_ports/thomson.h"

struct bb_buffer {
  char* bytes;
};

static bb_status create_buffer(bb_context* context, uint64_t size_bytes, bb_buffer** buffer,
                               bb_text* reason) {
  *buffer = malloc(sizeof **buffer + size_bytes);
  if (*buffer == NULL) return BB_ERROR;
  (*buffer)->bytes = (char*)(*buffer + 1);
  return BB_OK;
}

static bb_status write_buffer(bb_buffer* buffer, uint64_t offset_bytes, const void* host,
                              uint64_t size_bytes, bb_text* reason) {
  memcpy(buffer->bytes + offset_bytes, host, size_bytes);
  return BB_OK;
}

static bb_status read_buffer(bb_buffer* buffer, uint64_t offset_bytes, void* host,
                             uint64_t size_bytes, bb_text* reason) {
  memcpy(host, buffer->bytes + offset_bytes, size_bytes);
  return BB_OK;
}

static void destroy_buffer(bb_buffer* buffer) { free(buffer); }

static bb_status bind_output(bb_job* job, uint32_t output, bb_buffer* buffer, uint64_t offset_bytes,
                             bb_text* reason) {
  job->output = (double*)(buffer->bytes + offset_bytes);
  return BB_OK;
}

static bb_status run_scaling_a_pixel(bb_job* job, double factor) {
  const bb_status status = thomson_run(job, NULL);
  job->output[7] *= factor;
  return status;
}

static bb_status wrong(bb_job* job, bb_text* reason) { return run_scaling_a_pixel(job, 1 + 1e-9); }

static bb_status not_a_number(bb_job* job, bb_text* reason) {
  return run_scaling_a_pixel(job, NAN);
}

static bb_status right_once(bb_job* job, bb_text* reason) {
  return run_scaling_a_pixel(job, job->runs == 0 ? 1 : 2);
}

/* Validation has five jobs in its process, and timing more. */
static int jobs_in_process = 0;

static int job_number(const bb_job* job) { return jobs_in_process += job->runs == 0; }

static bb_status wrong_while_timed(bb_job* job, bb_text* reason) {
  return run_scaling_a_pixel(job, job_number(job) > 5 ? 2 : 1);
}

static bb_status wrong_in_one_sample(bb_job* job, bb_text* reason) {
  return run_scaling_a_pixel(job, job_number(job) == 7 ? 2 : 1);
}

static bb_status crash_while_timed(bb_job* job, bb_text* reason) {
  if (job_number(job) > 5) abort();
  return thomson_run(job, reason);
}

/* A megabyte a second. */
static bb_status download_slowly(bb_job* job, uint32_t output, void* host, uint64_t size_bytes,
                                 bb_text* reason) {
  usleep(size_bytes);
  return thomson_download(job, output, host, size_bytes, reason);
}

static bb_status tell_fluence(bb_job* job, bb_text* reason) {
  fprintf(stderr, "%a\n", job->problem->beam->fluence_per_m2);
  return thomson_run(job, reason);
}

static bb_status skip_last_pixel(bb_job* job, bb_text* reason) {
  --job->pixel_count;
  const bb_status status = thomson_run(job, reason);
  ++job->pixel_count;
  return status;
}

/* These two have bound outputs, so they write into the harness's guards. */
static bb_status write_after(bb_job* job, bb_text* reason) {
  job->output[job->pixel_count] = 0;
  return thomson_run(job, reason);
}

static bb_status write_before(bb_job* job, bb_text* reason) {
  job->output[-1] = 0;
  return thomson_run(job, reason);
}

static bb_status download_less(bb_job* job, uint32_t output, void* host, uint64_t size_bytes,
                               bb_text* reason) {
  return thomson_download(job, output, host, size_bytes - sizeof(double), reason);
}

static bb_status download_more(bb_job* job, uint32_t output, void* host, uint64_t size_bytes,
                               bb_text* reason) {
  ((double*)host)[job->pixel_count] = 0;
  return thomson_download(job, output, host, size_bytes, reason);
}

static bb_status crash(bb_job* job, bb_text* reason) { abort(); }

static bb_status exit_quietly(bb_job* job, bb_text* reason) { exit(0); }

/* Its outputs are right and complete by then. */
static void exit_on_release(bb_job* job) { _exit(0); }

static bb_status decline_too_late(bb_job* job, bb_text* reason) { return BB_UNSUPPORTED; }

static bb_status report_an_error(bb_job* job, bb_text* reason) {
  snprintf(reason->text, sizeof reason->text, "the device fell off the bus");
  return BB_ERROR;
}

static bb_status print(bb_job* job, bb_text* reason) {
  puts("chatter from the port");
  return thomson_run(job, reason);
}

/* Tests look for this line, and then for the process. */
static void announce(pid_t process) { fprintf(stderr, "waiting process %d.\n", (int)process); }

_Noreturn static void wait_for_ever(void) {
  for (;;) pause();
}

static bb_status leave_a_process(bb_job* job, bb_text* reason) {
  const pid_t copy = fork();
  if (copy == 0) wait_for_ever();
  announce(copy);
  return thomson_run(job, reason);
}

static bb_status fork_and_exit(bb_job* job, bb_text* reason) {
  const pid_t copy = fork();
  if (copy == 0) exit(0);
  waitpid(copy, NULL, 0);
  return thomson_run(job, reason);
}

/* The first run leaves a copy that will return into the harness with another answer, as after an
 * exec that failed. It waits for `release`, so that it would have the last word. */
static int copy_may_return[2];

static bb_status fork_and_return(bb_job* job, double factor, double factor_in_copy) {
  static int is_copy = 0;
  if (job->runs == 0 && job_number(job) == 1) {
    char byte = 0;
    if (pipe(copy_may_return) != 0) return BB_ERROR;
    is_copy = fork() == 0;
    if (is_copy && read(copy_may_return[0], &byte, 1) != 1) return BB_ERROR;
  }
  return run_scaling_a_pixel(job, is_copy ? factor_in_copy : factor);
}

static bb_status wrong_in_copy(bb_job* job, bb_text* reason) { return fork_and_return(job, 1, 2); }

static bb_status right_in_copy(bb_job* job, bb_text* reason) { return fork_and_return(job, 2, 1); }

static void release_after_copy(bb_job* job) {
  if (jobs_in_process == 1 && write(copy_may_return[1], "", 1) == 1) wait(NULL);
  thomson_release(job);
}

static bb_status hang(bb_job* job, bb_text* reason) {
  leave_a_process(job, reason);
  announce(getpid());
  wait_for_ever();
}

/* What each variant has in place of Thomson's own. */
static bb_variant variants[] = {
    {.name = "wrong", .run = wrong},
    {.name = "nan", .run = not_a_number},
    {.name = "right-once", .run = right_once},
    {.name = "wrong-while-timed", .run = wrong_while_timed},
    {.name = "wrong-in-one-sample", .run = wrong_in_one_sample},
    {.name = "crash-while-timed", .run = crash_while_timed},
    {.name = "skip-last-pixel", .run = skip_last_pixel, .bind_output = bind_output},
    {.name = "write-after", .run = write_after, .bind_output = bind_output},
    {.name = "write-before", .run = write_before, .bind_output = bind_output},
    {.name = "download-less", .download = download_less},
    {.name = "download-more", .download = download_more},
    {.name = "crash", .run = crash},
    {.name = "exit", .run = exit_quietly},
    {.name = "exit-on-release", .release = exit_on_release},
    {.name = "decline-too-late", .run = decline_too_late},
    {.name = "error", .run = report_an_error},
    {.name = "print", .run = print},
    {.name = "fork", .run = leave_a_process},
    {.name = "fork-and-exit", .run = fork_and_exit},
    {.name = "wrong-in-copy", .run = wrong_in_copy, .release = release_after_copy},
    {.name = "right-in-copy", .run = right_in_copy, .release = release_after_copy},
    {.name = "slow-link", .download = download_slowly},
    {.name = "tell-fluence", .run = tell_fluence},
    {.name = "hang", .run = hang},
    {.name = "right", .bind_output = bind_output}};

enum { kVariantCount = sizeof variants / sizeof variants[0] };

const bb_port* bb_get_port(void) {
  static const bb_variant* pointers[kVariantCount];
  for (int n = 0; n < kVariantCount; ++n) {
    bb_variant* variant = &variants[n];
    variant->struct_size = sizeof *variant;
    variant->kernel = "simulation";
    variant->precision = BB_FP64;
    variant->upload = thomson_upload;
    if (variant->run == NULL) variant->run = thomson_run;
    if (variant->download == NULL) variant->download = thomson_download;
    if (variant->release == NULL) variant->release = thomson_release;
    pointers[n] = variant;
  }
  static const bb_port kPort = {.struct_size = sizeof kPort,
                                .interface_version = BB_INTERFACE_VERSION,
                                .processor = BB_CPU,
                                .name = "faulty",
                                .variants = pointers,
                                .variant_count = kVariantCount,
                                .create_buffer = create_buffer,
                                .write_buffer = write_buffer,
                                .read_buffer = read_buffer,
                                .destroy_buffer = destroy_buffer};
  return &kPort;
}
