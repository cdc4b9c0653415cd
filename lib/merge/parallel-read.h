/* Feeds files to a merge in the order given, while other threads parse the next ones. */
#ifndef MERGE_PARALLEL_READ_H
#define MERGE_PARALLEL_READ_H

#include "merge/line-votes.h"
#include "merge/merge.h"
#include "merge/votes.h"

struct merge_files;

/* Unless votes is NULL, the profiles go there instead, for voting_merge. */
struct merge_files *merge_files_new(struct merge *merge, struct votes *votes);
/* The profiles go to a consensus for compilers. */
struct merge_files *merge_files_for_lines(struct line_votes *lines);
/* Each profile in the file counts with its own weight. The error may be an earlier file's. */
bool merge_files_add(struct merge_files *files, const char *path, struct error *error);
/* Adds the files that a list names, one to a line. */
bool merge_files_add_list(struct merge_files *files, const char *list, struct error *error);
/* Only after this does the merge have them all. */
bool merge_files_flush(struct merge_files *files, struct error *error);
void merge_files_free(struct merge_files *files);

#endif
