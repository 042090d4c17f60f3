/* Detector frames, as the kernels that analyse them see them. The sample is at the origin of the
 * laboratory frame. Pixel i covers [i, i + 1), and frame z covers [z, z + 1). */
#ifndef BRAGGBENCH_MODEL_FRAMES_H
#define BRAGGBENCH_MODEL_FRAMES_H

#include "model/port.h"

/* What a masked pixel holds. It is below every trusted range. */
#define BB_MASKED_PIXEL INT32_MIN

/* Pixel (x, y) is element first_pixel + y fast_count + x of a frame. Panels follow one another
 * without gaps. The point (x, y) is at origin + x fast_step + y slow_step. */
typedef struct bb_frame_panel {
  double origin_mm[3];
  double fast_step_mm[3];
  double slow_step_mm[3]; /* at a right angle to fast_step_mm */
  uint64_t first_pixel;
  uint32_t fast_count;
  uint32_t slow_count;
  int32_t least_trusted; /* -2^24 or more; a pixel is valid from here to most_trusted, inclusive */
  int32_t most_trusted;
} bb_frame_panel;

typedef struct bb_frames {
  uint64_t struct_size;
  const bb_frame_panel* panels;
  uint64_t pixel_count; /* of one frame; under 2^31 */
  uint32_t panel_count;
  uint32_t frame_count;
  uint32_t is_sweep; /* 0: each frame is a still that has nothing to do with the others */
  /* All frames as int32_t, one after the other, unless they are streamed. */
  bb_input pixels;
  /* Not NULL if the frames are streamed. `run`, and no other step, calls it to have one frame
   * written to host memory: in any order, as often as it likes, from several threads at once. */
  bb_status (*read_frame)(void* reader, uint32_t frame, int32_t* pixels, bb_text* reason);
  void* reader;
  /* For braggbench's own ports: the same streamed frames, still compressed. Others ignore it. */
  const struct bb_chunks* chunks;
} bb_frames;

#endif
