/* The port interface: one table of C functions that a shared library exports.
 *
 * A port needs only `bb_get_port`, and for each variant `upload`, `run`, `download` and `release`.
 * Every other function may be NULL.
 *
 * Compatibility: a struct that starts with `struct_size` only ever grows at its end, and a zero in
 * a new field means the old behaviour. Other structs and all constants never change. */
#ifndef BRAGGBENCH_MODEL_PORT_H
#define BRAGGBENCH_MODEL_PORT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BB_INTERFACE_VERSION = 1, BB_TEXT_SIZE = 512 };

typedef int32_t bb_status;
enum {
  BB_OK = 0,
  BB_UNSUPPORTED = 1, /* from `upload`: the port declines this problem; elsewhere as noted */
  BB_UNAVAILABLE = 2, /* from `open`: no device or driver */
  BB_ERROR = 3
};

/* Precision classes; docs/kernels.md gives their bounds. */
enum { BB_FP64 = 0, BB_MIXED = 1, BB_FP32 = 2 };

enum { BB_CPU = 0, BB_GPU = 1 };

/* Zero-terminated UTF-8. A function that does not return BB_OK says why in its `reason`. If the
 * device has too little memory, the reason should hold the words "out of memory". */
typedef struct bb_text {
  char text[BB_TEXT_SIZE];
} bb_text;

/* The port defines these. */
typedef struct bb_context bb_context; /* one device and one queue of work */
typedef struct bb_buffer bb_buffer;   /* memory on that device */
typedef struct bb_reader bb_reader;   /* fast host memory, and a queue that copies into it */
typedef struct bb_job bb_job;         /* an uploaded problem and room for its outputs */

typedef struct bb_options {
  uint64_t struct_size;
  int32_t device;  /* from 0 */
  int32_t threads; /* 0: the port's default */
} bb_options;

/* Filled in by `open`, for the record of a run. */
typedef struct bb_device {
  uint64_t struct_size;
  bb_text name;    /* the model of a GPU; empty for a CPU */
  bb_text details; /* driver, clocks, instruction set, thread binding */
  int32_t threads; /* host threads in use */
} bb_device;

/* An input array that an earlier job may have left on the device. At most one member is set, and
 * `buffer` only for a port that offers buffers. */
typedef struct bb_input {
  const void* host;
  bb_buffer* buffer;
} bb_input;

/* Kinds of memory, with the numbers of DLPack's devices. */
enum { BB_HOST_MEMORY = 1, BB_CUDA_MEMORY = 2, BB_ROCM_MEMORY = 10, BB_ONEAPI_MEMORY = 14 };

/* What a function that runs on a GPU takes of it. */
typedef struct bb_function {
  uint64_t struct_size;
  bb_text name;
  uint32_t registers;    /* for each thread */
  uint32_t local_bytes;  /* for each thread: spilled registers, and arrays that got none */
  uint32_t shared_bytes; /* for each block */
  uint32_t block_threads;
  double occupancy; /* the threads that fit on a multiprocessor, as a share of its limit */
} bb_function;

/* Amounts of work, or the same for each second. 0 stands for none or unknown. */
typedef struct bb_operations {
  uint64_t struct_size;
  double fp32; /* additions, multiplications and fused multiply-adds, each counted as one */
  double fp64;
  double special;      /* fp32 sines, exponentials, roots and reciprocals in a unit of their own */
  double memory_bytes; /* read from the device's main memory, or written to it */
  double link_bytes;   /* from the host to the device */
} bb_operations;

/* One implementation of one kernel. `problem` points to the struct in the kernel's header
 * (`bb_simulation` in simulation.h), which also lists its outputs. The problem and all it points to
 * stay valid until the job is updated or released, and are only read. Several jobs may exist at
 * once. */
typedef struct bb_variant {
  uint64_t struct_size;
  const char* kernel;
  const char* name;
  uint32_t precision;

  /* Allocates and copies. Nothing is computed from the problem here, or started. */
  bb_status (*upload)(bb_context* context, const void* problem, bb_job** job, bb_text* reason);
  /* Computes all outputs from scratch. It may return early only if the port has `synchronize`. */
  bb_status (*run)(bb_job* job, bb_text* reason);
  /* Copies one whole output, of `size_bytes`, to the host. It waits for the job and for the copy.
   */
  bb_status (*download)(bb_job* job, uint32_t output, void* host, uint64_t size_bytes,
                        bb_text* reason);
  void (*release)(bb_job* job);

  /* Optional from here on. */

  /* The size of an output after `run`. Needed where a kernel's header says that the size varies. */
  bb_status (*output_size)(bb_job* job, uint32_t output, uint64_t* size_bytes, bb_text* reason);
  /* Makes later runs write an output into the caller's buffer, from a multiple of 256 bytes on. */
  bb_status (*bind_output)(bb_job* job, uint32_t output, bb_buffer* buffer, uint64_t offset_bytes,
                           bb_text* reason);
  /* Replaces problem `item` (0 unless the job is a batch) by one whose outputs have the same sizes,
   * where those do not vary. `unchanged_parts` is a set of BB_PART_ flags: those arrays have the
   * same values as before, perhaps at other addresses, and need not be copied again. */
  bb_status (*update)(bb_job* job, uint32_t item, const void* problem, uint64_t unchanged_parts,
                      bb_text* reason);
  /* One job for several problems. Its outputs are those of problem 0, then of problem 1, ... */
  bb_status (*upload_batch)(bb_context* context, const void* const* problems, uint32_t count,
                            bb_job** job, bb_text* reason);
} bb_variant;

typedef struct bb_port {
  uint64_t struct_size;
  uint32_t interface_version; /* BB_INTERFACE_VERSION */
  uint32_t processor;         /* BB_CPU or BB_GPU */
  const char* name;
  const bb_variant* const* variants;
  uint32_t variant_count;

  /* Optional from here on. */

  const char* revision;
  const char* compiler;
  const char* flags;

  /* Without `open`, every `context` argument is NULL. */
  bb_status (*open)(const bb_options* options, bb_context** context, bb_device* device,
                    bb_text* reason);
  void (*close)(bb_context* context);
  /* Waits for all work. Jobs of one context run in the order in which they were started. */
  bb_status (*synchronize)(bb_context* context, bb_text* reason);

  /* All four or none. Reading and writing wait for earlier work and finish before they return. */
  bb_status (*create_buffer)(bb_context* context, uint64_t size_bytes, bb_buffer** buffer,
                             bb_text* reason);
  bb_status (*write_buffer)(bb_buffer* buffer, uint64_t offset_bytes, const void* host,
                            uint64_t size_bytes, bb_text* reason);
  bb_status (*read_buffer)(bb_buffer* buffer, uint64_t offset_bytes, void* host,
                           uint64_t size_bytes, bb_text* reason);
  void (*destroy_buffer)(bb_buffer* buffer);

  /* The functions that this context has launched, from 0. BB_UNSUPPORTED after the last. */
  bb_status (*describe_function)(bb_context* context, uint32_t number, bb_function* function,
                                 bb_text* reason);
  /* The most that the device does in a second. BB_UNSUPPORTED if the port does not measure that. */
  bb_status (*measure_ceilings)(bb_context* context, bb_operations* per_second, bb_text* reason);
  uint64_t source_lines; /* for porting studies; 0 if unknown */

  /* All three or none, and only with buffers. They let a campaign copy one image to the host while
   * the device makes the next. A reader serves buffers of the size that it was made for. */
  bb_status (*create_reader)(bb_context* context, uint64_t size_bytes, bb_reader** reader,
                             bb_text* reason);
  /* Sets `host` to the buffer's bytes, which stay until the reader is next used or the buffer is
   * next written. The work that wrote the buffer has finished. Any thread may call this, while
   * other threads use the context and other readers. */
  bb_status (*read_with)(bb_reader* reader, bb_buffer* buffer, const void** host, bb_text* reason);
  void (*destroy_reader)(bb_reader* reader);

  /* Only with buffers. It lets another library, such as PyTorch, use a buffer where it lies.
   * `memory` becomes a BB_..._MEMORY. That library has queues of its own, so `destroy_buffer` must
   * then wait for the whole device. */
  bb_status (*lend_buffer)(bb_buffer* buffer, void** address, uint32_t* memory, bb_text* reason);
} bb_port;

/* The one symbol that a port exports. It must not touch a device. */
__attribute__((visibility("default"))) const bb_port* bb_get_port(void);

#ifdef __cplusplus
}
#endif

#endif
