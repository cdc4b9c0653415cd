/* Choosing the profile for a link or a compile, as prof-ld(1) specifies under LOOKUP. */
#ifndef DATABASE_LOOKUP_H
#define DATABASE_LOOKUP_H

#include "database/consensus-tree.h"

/* Starts zeroed. */
struct choice {
	bool unchecked; /* set beforehand, by a caller that will not check for a stale profile */
	struct string_list *tried; /* if set, releases are only added to it, and none is chosen */
	struct database database;
	char *wanted;  /* PACKAGE[-VERSION], as asked for */
	char *name;    /* PACKAGE-VERSION/BINARY */
	char *path;    /* of the profile, within the database */
	bool inferred; /* the binary's name came from the output's */
	bool guessed;  /* and only resembles it, or is in a package of another name */
	bool exact;    /* it is for the very version that was asked for */
	bool older;    /* it is for an earlier version than was asked for */
	bool renamed;  /* it is for another series of the package */
	bool absent;   /* after a failure: nothing is wrong but that there is no such profile */
};

/* The root and the profile are the arguments of --profiledb, or NULL, and of --profile. */
bool lookup_profile(struct choice *choice, const char *root, const char *profile,
		    const char *output, struct error *error);
/*
 * The same in the tree of lines, at a root from database_find_root. Adds the path of the named
 * binary's profile; or, if none is named, of all in the release, which is then the choice's name.
 */
bool lookup_lines(struct choice *choice, const char *root, const char *profile,
		  struct string_list *paths, struct error *error);
/* Adds those of the sorted releases that a lookup of PACKAGE[-VERSION] may try, in its order. */
void lookup_releases(const struct string_list *releases, const char *wanted,
		     struct string_list *tried);
/* Chooses a file outside any database. Reading it may yet fail. */
void lookup_file(struct choice *choice, const char *file);
void choice_release(struct choice *choice);

#endif
