/* Small tests on strings, none of which consults the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <string.h>

static inline bool is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static inline bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

static inline bool equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

/* What follows prefix in text, or NULL if text starts otherwise. */
__attribute__((nonnull)) static inline const char *after_prefix(const char *text,
								const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (*text != *prefix)
			return NULL;
	return text;
}

static inline bool ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length && equal(text + length - suffix_length, suffix);
}

static inline const char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

static inline bool starts_as_utf16(const char *text)
{
	return after_prefix(text, "\xff\xfe") || after_prefix(text, "\xfe\xff");
}

/* The length of the UTF-8 byte-order marks at the start; an editor may have added a second. */
static inline size_t marks_length(const char *text)
{
	size_t length = 0;

	while (text[length] == '\xef' && text[length + 1] == '\xbb' && text[length + 2] == '\xbf')
		length += 3;
	return length;
}

static inline const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

#endif
