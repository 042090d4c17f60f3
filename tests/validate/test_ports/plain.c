/* A right port with nothing but the four required functions. */
#include <stddef.h>

#include "tests/validate/test_ports/thomson.h"

/* Its tables end where the optional fields begin, as those of an older release would. */
static const bb_variant kVariant = {.struct_size = offsetof(bb_variant, output_size),
                                    .kernel = "simulation",
                                    .name = "only",
                                    .precision = BB_FP64,
                                    .upload = thomson_upload,
                                    .run = thomson_run,
                                    .download = thomson_download,
                                    .release = thomson_release};
static const bb_variant* const kVariants[] = {&kVariant};

const bb_port* bb_get_port(void) {
  static const bb_port kPort = {.struct_size = offsetof(bb_port, revision),
                                .interface_version = BB_INTERFACE_VERSION,
                                .processor = BB_CPU,
                                .name = "plain",
                                .variants = kVariants,
                                .variant_count = 1};
  return &kPort;
}
