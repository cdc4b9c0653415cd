/* Start-up code and the C library: built without function sections, so no order moves them. */
#ifndef REPORT_C_RUNTIME_H
#define REPORT_C_RUNTIME_H

#include "binary/binary.h"

/* Whether each of the binary's functions is such code, for the caller to free. */
bool *c_runtime_find(const struct binary *binary);

#endif
