/* The longest subsequence whose keys never fall: how much of a list has kept its order. */
#ifndef BASE_SUBSEQUENCE_H
#define BASE_SUBSEQUENCE_H

#include <stddef.h>
#include <stdint.h>

/* The keys lie stride bytes apart. Returns the members' positions, for the caller to free. */
uint32_t *subsequence_longest(const uint32_t *keys, size_t stride, size_t count, size_t *length);

#endif
