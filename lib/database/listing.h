/* The files of a branch, as `git ls-tree -r -l` lists them. */
#ifndef DATABASE_LISTING_H
#define DATABASE_LISTING_H

#include "base/diag.h"
#include "base/names.h"

struct entry {
	const char *path; /* with git's escapes, which no valid path has */
	const char *object;
	uint64_t mode, size;
	bool is_repeat; /* see listing_mark_repeats */
};

/* Starts zeroed. */
struct listing {
	struct entry *entries; /* by path, at least within a binary */
	size_t count, capacity;
	struct names texts;
};

/* Everything in one PACKAGE-VERSION/BINARY/UUID directory, or else a single file. */
struct item {
	const char *path;
	bool is_submission;
	const struct entry *entries;
	size_t count;
};

/* NULL and "-" are standard input. */
bool listing_read(struct listing *listing, const char *path, struct error *error);
/* Marks each file that has the content of an earlier one, and the same end from its last dot. */
void listing_mark_repeats(struct listing *listing);
/* Moves an item, zeroed at first, to the next one. */
bool listing_next(struct listing *listing, struct item *item);
void listing_release(struct listing *listing);

#endif
