/* What can be told of a branch from names, modes and sizes alone. */
#ifndef DATABASE_TREE_CHECK_H
#define DATABASE_TREE_CHECK_H

#include "database/batch-reader.h"

/* Reports the item's faults, and says which of its files to read. */
struct contents tree_check_item(struct batch_reader *reader, const struct item *item);

#endif
