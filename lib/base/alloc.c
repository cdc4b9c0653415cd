#include "base/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

void out_of_memory(void)
{
	const struct diag_handler *handler = diag_handler();

	if (handler->out_of_memory)
		handler->out_of_memory(handler->data);
	__builtin_trap();
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
	struct buffer text = {0};
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	return buffer_detach(&text);
}

void *grow_array(void *array, size_t *capacity, size_t needed, size_t size)
{
	const size_t doubled = *capacity < SIZE_MAX / 4 ? *capacity * 2 + 8 : needed;
	const size_t grown = needed > doubled ? needed : doubled;

	/* In this order, since the recorder goes on with its arrays when memory has run out. */
	array = xreallocarray(array, grown, size);
	*capacity = grown;
	return array;
}

void sort_array(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(array, count, size, compare);
}

void sort_array_with(void *array, size_t count, size_t size,
		     int (*compare)(const void *, const void *, void *), void *context)
{
	if (count > 1)
		qsort_r(array, count, size, compare, context);
}
