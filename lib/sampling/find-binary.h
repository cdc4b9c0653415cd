/* Finding the very file that a recording was made of. */
#ifndef SAMPLING_FIND_BINARY_H
#define SAMPLING_FIND_BINARY_H

#include "sampling/module.h"

/*
 * Tries a path given with --binary, the recorded path, and the directories that are indexed by
 * build-id. A file of another build is refused.
 */
bool find_binary(const struct module *module, struct binary *binary, struct error *error);

/* perf pads a short build-id with zeros, and cuts a long one. The actual id may be NULL. */
bool is_same_build(const char *recorded, const char *actual);

#endif
