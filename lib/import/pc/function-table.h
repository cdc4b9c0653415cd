/* Functions from text: the output of nm -S, or lines of START LENGTH NAME. */
#ifndef IMPORT_PC_FUNCTION_TABLE_H
#define IMPORT_PC_FUNCTION_TABLE_H

#include "base/input.h"
#include "import/pc/ranges.h"

/* Adds at least one range, or fails. With thumb, bit 0 of each start is cleared. */
bool function_table_read(struct ranges *ranges, struct input *input, bool thumb,
			 struct error *error);

#endif
