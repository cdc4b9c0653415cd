/* Functions and amounts, as people read them. All text that comes from here is printable. */
#ifndef REPORT_FUNCTION_LABEL_H
#define REPORT_FUNCTION_LABEL_H

#include <stdint.h>

#include "base/buffer.h"

/*
 * The demangled name, for the caller to free. Past the width it loses its parameters, then its
 * template arguments, then its outer scopes, then its middle. Width 0 keeps all.
 */
char *label_function(const char *symbol, size_t width);

/* 1,234,567 */
void label_count(struct buffer *text, uint64_t count);
/* 1.2 MiB */
void label_bytes(struct buffer *text, uint64_t bytes);
/* 12.3%, but never 0.0% for something nor 100.0% for less than all. */
void label_share(struct buffer *text, double share);

/* In characters, taking each as one column. */
size_t label_width(const char *text);

#endif
