/*
 * Making a git tree from another and a list of changes. Only the directories on the changed paths
 * are read, where git's index would hold every file. Nothing else need be in the repository.
 */
#ifndef DATABASE_TREE_EDIT_H
#define DATABASE_TREE_EDIT_H

#include <stdio.h>

#include "base/input.h"

/*
 * Runs git in the current directory, and writes the new tree's name to the stream. The base is a
 * commit or tree, or "" for none. A change is a line MODE OBJECT<tab>PATH, with the path as git
 * quotes it. Mode 0 removes, and of two changes to one path the later holds. The file scratch is
 * overwritten.
 */
bool tree_edit(const char *base, struct input *changes, const char *scratch, FILE *stream,
	       struct error *error);

#endif
