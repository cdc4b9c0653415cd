/* One static call graph, as a profile, from any number of binaries, objects and archives. */
#ifndef IMPORT_ELF_STATIC_GRAPH_H
#define IMPORT_ELF_STATIC_GRAPH_H

#include "base/pair-map.h"
#include "profile/profile.h"

/* Starts zeroed but for the profile, which is empty. */
struct static_graph {
	struct profile *profile;
	size_t files;		 /* ELF files and members read */
	size_t foreign, slim;	 /* members that are not ELF; objects with LTO bytecode alone */
	struct map global_sizes; /* the size of each global function, of which a link keeps one */
	struct map outgoing;	 /* calls that leave their object: frame, name */
	struct by_name aliases;	 /* from a global symbol to the alias that names its function */
};

/* The path is as input_open takes it. */
bool static_graph_add(struct static_graph *graph, const char *path, struct error *error);
/* Joins the objects' calls to their targets. Fails if no function was found. */
bool static_graph_finish(struct static_graph *graph, struct error *error);
void static_graph_release(struct static_graph *graph);

#endif
