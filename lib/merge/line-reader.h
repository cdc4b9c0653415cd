/* From the frames and records of a profile to the items of a line table. */
#ifndef MERGE_LINE_READER_H
#define MERGE_LINE_READER_H

#include "merge/line-table.h"

/* Whether the profile's offsets are source lines. */
bool has_true_lines(const struct meta *meta);
/* Whether its lines tell how often they ran, and not what they cost. */
bool has_line_counts(const struct meta *meta);
/* Whether a line with a count of 0 is known not to have run. */
bool has_block_coverage(const struct meta *meta);

/* Adds a profile's counts to those in the table. Its name table gains the functions' stems. */
void line_table_add_profile(struct line_table *table, const struct profile *profile);

#endif
