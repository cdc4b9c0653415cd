/* From the value of --profile to a file that the compiler can read. */
#ifndef COMPILE_PROFILE_SOURCE_H
#define COMPILE_PROFILE_SOURCE_H

#include "compile/line-counts.h"
#include "database/lookup.h"

/* Starts zeroed. */
struct profile_source {
	struct choice choice;
	struct string_list paths; /* in the database; none for a file */
	const char *file;	  /* outside any database; "-" is standard input */
	bool stale;		  /* it is of an earlier release; the caller may set this too */
	struct string_list dependencies; /* what changes with the profile, by absolute path */
	struct names names;
	struct line_counts counts;
	unsigned circumstances; /* once it is loaded or open: those that depend on the profile */
};

/* Whether the value of --profile is the path of a file. */
bool profile_name_is_file(const char *name);
/* The root is the argument of --profiledb, or NULL. Sets the dependencies even if it fails. */
bool profile_source_find(struct profile_source *source, const char *root, const char *name,
			 struct error *error);
/* Fills in the counts. Fails if a profile is corrupt, or none is of use to this compiler. */
bool profile_source_load(struct profile_source *source, const struct dialect *dialect,
			 struct error *error);
/* A descriptor of the counts in the compiler's format, from the cache if they are there; or -1. */
int profile_source_open(struct profile_source *source, const struct dialect *dialect,
			struct error *error);
void profile_source_release(struct profile_source *source);

#endif
