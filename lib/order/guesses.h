/* Adding to an order the functions that runs will probably need, though the profile lacks them. */
#ifndef ORDER_GUESSES_H
#define ORDER_GUESSES_H

#include "order/renames.h"

/*
 * The list holds indices of the build's functions that ran, in their order, and has room for all
 * the build's. Guesses are inserted, and some functions move forward. Returns the new count.
 */
size_t guesses_insert(uint32_t *list, size_t count, const struct renames *renames);

#endif
