/* Allocation that never returns NULL: a lack of memory goes to the diag_handler. Use free. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stddef.h>
#include <stdint.h>

#include "base/diag.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

/* libiberty, which demangles, has its own xmalloc and the like, so ours link by other names. */
#define xmalloc checked_xmalloc
#define xcalloc checked_xcalloc
#define xstrdup checked_xstrdup
#define xstrndup checked_xstrndup
#define xasprintf checked_xasprintf

_Noreturn void out_of_memory(void);
void *xmalloc(size_t size) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xreallocarray(void *old, size_t count, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;

void *grow_array(void *array, size_t *capacity, size_t needed, size_t size) NEVER_NULL;

/* Makes room for needed elements. New ones are not cleared. */
#define GROW(array, capacity, needed)                                                              \
	((void)((array) = (array) && (needed) <= (capacity)                                        \
				  ? (array)                                                        \
				  : grow_array(array, &(capacity), needed, sizeof *(array))))

/* qsort and qsort_r, but an empty array may be NULL. */
void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *));
void sort_array_with(void *array, size_t count, size_t size,
		     int (*compare)(const void *, const void *, void *), void *context);

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int compare_uint64(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

#endif
