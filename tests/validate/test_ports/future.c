/* A port built for an interface that this release does not know. */
#include "model/port.h"

const bb_port* bb_get_port(void) {
  static const bb_port kPort = {
      .struct_size = sizeof kPort, .interface_version = BB_INTERFACE_VERSION + 1, .name = "future"};
  return &kPort;
}
