/* A port that misbehaves while it is loaded, in the way that ON_LOADING names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/validate/test_ports/thomson.h"

static int is_chosen(const char* fault) {
  const char* chosen = getenv("ON_LOADING");
  return chosen != NULL && strcmp(chosen, fault) == 0;
}

__attribute__((constructor)) static void on_loading(void) {
  if (is_chosen("print")) puts("chatter from the port");
  if (is_chosen("exit")) exit(0);
}

const bb_port* bb_get_port(void) {
  static bb_variant variant = {.struct_size = sizeof variant,
                               .kernel = "simulation",
                               .name = "only",
                               .upload = thomson_upload,
                               .run = thomson_run,
                               .download = thomson_download,
                               .release = thomson_release};
  static const bb_variant* const kVariants[] = {&variant};
  static bb_port port = {.struct_size = sizeof port,
                         .interface_version = BB_INTERFACE_VERSION,
                         .name = "loading",
                         .variants = kVariants,
                         .variant_count = 1};
  if (is_chosen("no-version")) port.interface_version = 0;
  if (is_chosen("no-size")) port.struct_size = 0;
  if (is_chosen("no-variants")) port.variant_count = 0;
  if (is_chosen("no-run")) variant.run = NULL;
  return is_chosen("no-table") ? NULL : &port;
}
