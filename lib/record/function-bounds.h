/* Finding the functions of a stripped binary, for prof-record --unresolved. */
#ifndef RECORD_FUNCTION_BOUNDS_H
#define RECORD_FUNCTION_BOUNDS_H

#include "binary/binary.h"

/*
 * Adds a function without a true name for each that .eh_frame or the loader's tables show.
 * Returns how many bytes of code, padding aside, are left in no function.
 */
uint64_t function_bounds_add(struct binary *binary);

#endif
