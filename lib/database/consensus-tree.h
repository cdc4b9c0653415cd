/* The tree of consensus profiles, as files or as a branch in a git repository. */
#ifndef DATABASE_CONSENSUS_TREE_H
#define DATABASE_CONSENSUS_TREE_H

#include "base/buffer.h"
#include "base/input.h"
#include "base/string-list.h"

#define CONSENSUS_FILE "consensus.profdata"
#define LINES_FILE "lines.profdata"

struct database {
	char *root;
	char *git_option, *commit; /* NULL for plain files */
	struct string_list top;	   /* the names at the top of the tree, sorted */
	struct buffer blob;
};

/* Release it even after a failure. */
bool database_open(struct database *database, const char *root, struct error *error);
/* Harmless on a zeroed one. */
void database_release(struct database *database);

/* Adds, sorted, the binaries that have a profile in one PACKAGE-VERSION. */
void database_binaries(const struct database *database, const char *release,
		       struct string_list *binaries);
/* What messages call a file of the tree: its path, unless it is in git. The caller frees it. */
char *database_name(const struct database *database, const char *path);
/* Close each input before asking for the next. */
struct input *database_read(struct database *database, const char *path, struct error *error);

#endif
