/* What can be told of a branch from names, modes and sizes alone. */
#ifndef DB_LAYOUT_H
#define DB_LAYOUT_H

#include "db/reader.h"

/* Reports the item's faults, and says which of its files to read. */
struct contents layout_check(struct reader *reader, const struct item *item);

#endif
