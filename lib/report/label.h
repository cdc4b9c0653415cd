/* Functions and amounts, as people read them. All text that comes from here is printable. */
#ifndef REPORT_LABEL_H
#define REPORT_LABEL_H

#include <stddef.h>
#include <stdint.h>

/*
 * The demangled name, for the caller to free. Past the width it loses its parameters, then its
 * template arguments, then its outer scopes, then its middle. Width 0 keeps all.
 */
char *label_function(const char *symbol, size_t width);

/* Returned by value, so that label_count(n).text can be an argument of printf. */
struct label {
	char text[32];
};

/* 1,234,567 */
struct label label_count(uint64_t count);
/* 1.2 MiB */
struct label label_bytes(uint64_t bytes);
/* 12.3%, but never 0.0% for something nor 100.0% for less than all. */
struct label label_share(double share);

/* In characters, taking each as one column. */
size_t label_width(const char *text);

#endif
