/* One static call graph, as a profile, from any number of binaries, objects and archives. */
#ifndef IMPORT_ELF_STATIC_GRAPH_H
#define IMPORT_ELF_STATIC_GRAPH_H

#include "base/pair-map.h"
#include "profile/profile.h"

/* Starts zeroed but for the profile, which is empty. */
struct survey {
	struct profile *profile;
	size_t files;	       /* ELF files and members read */
	size_t foreign, slim;  /* members that are not ELF; objects with LTO bytecode alone */
	struct map shared;     /* the size of each global function, of which a link keeps one */
	struct map outgoing;   /* calls that leave their object: frame, name */
	struct by_name prefer; /* from a global symbol to the alias that names its function */
};

/* The path is as input_open takes it. */
bool survey_add(struct survey *survey, const char *path, struct error *error);
/* Joins the objects' calls to their targets. Fails if no function was found. */
bool survey_finish(struct survey *survey, struct error *error);
void survey_release(struct survey *survey);

#endif
