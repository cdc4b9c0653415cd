/* A tree of consensus profiles, as files or as a branch in a git repository. */
#ifndef DATABASE_CONSENSUS_TREE_H
#define DATABASE_CONSENSUS_TREE_H

#include "base/buffer.h"
#include "base/input.h"
#include "base/string-list.h"

#define CONSENSUS_FILE "consensus.profdata"
#define LINES_FILE "lines.profdata"

/* A database has one consensus for linkers, and one for compilers. */
enum tree {
	TREE_CONSENSUS,
	TREE_LINES,
};

struct database {
	enum tree tree;
	char *root;
	char *git_directory, *commit; /* NULL for plain files */
	char *ref;		      /* that gave the commit */
	struct string_list top;	      /* the names at the top of the tree, sorted */
	struct buffer blob;
};

/* Release it even after a failure. */
bool database_open(struct database *database, const char *root, enum tree tree,
		   struct error *error);
/* Harmless on a zeroed one. */
void database_release(struct database *database);

/*
 * The root to open for a tree, for the caller to free. It is the one given or the default, unless
 * that is the other tree's snapshot and this tree's lies beside it.
 */
char *database_find_root(const char *given, enum tree tree);
/* The name of each profile in the tree. */
const char *database_file(const struct database *database);
/* Adds files or directories of which one changes when a release is added or the branch moves. */
void database_dependencies(const struct database *database, struct string_list *paths);

/* Adds, sorted, the binaries that have a profile in one PACKAGE-VERSION. */
void database_binaries(const struct database *database, const char *release,
		       struct string_list *binaries);
/* What messages call a file of the tree: its path, unless it is in git. The caller frees it. */
char *database_name(const struct database *database, const char *path);
/* Close each input before asking for the next. */
struct input *database_read(struct database *database, const char *path, struct error *error);

#endif
