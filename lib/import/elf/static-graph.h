/* One static call graph, as a profile, from any number of binaries, objects and archives. */
#ifndef IMPORT_ELF_STATIC_GRAPH_H
#define IMPORT_ELF_STATIC_GRAPH_H

#include "profile/profile.h"

/* Fills an empty profile. The paths are as input_open takes them. Fails if no function is found. */
bool static_graph_read(struct profile *profile, const char *const *paths, size_t count,
		       struct error *error);

#endif
