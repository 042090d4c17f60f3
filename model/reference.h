/* The serial fp64 reference, for a program that links libbraggbench-reference. */
#ifndef BRAGGBENCH_MODEL_REFERENCE_H
#define BRAGGBENCH_MODEL_REFERENCE_H

#include "model/port.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The table of the port "reference", with one variant for each kernel. A job needs a context from
 * its `open`. Like any port, it trusts that a problem is valid. */
__attribute__((visibility("default"))) const bb_port* bb_reference_port(void);

#ifdef __cplusplus
}
#endif

#endif
