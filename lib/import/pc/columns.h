/* What address dumps and function tables have in common as text. */
#ifndef IMPORT_PC_COLUMNS_H
#define IMPORT_PC_COLUMNS_H

#include "base/input.h"

/* Calls take for each line that is neither blank nor a comment. */
bool columns_read(struct input *input, bool (*take)(void *context, const char *line), void *context,
		  struct error *error);

/* These read a whole column and the blanks, comma or semicolon after it, or move nothing. */
bool column_hex(const char **cursor, uint64_t *value);
bool column_decimal(const char **cursor, uint64_t *value);

#endif
