#include "database/version.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/text.h"

static bool is_text(char byte)
{
	return byte && !is_digit(byte);
}

/* deb-version(7): a tilde, then the end of the text, then letters, then the rest. */
static int rank(char byte)
{
	if (byte == '~')
		return -1;
	if (!is_text(byte))
		return 0;
	if ((byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'))
		return byte;
	return UCHAR_MAX + (unsigned char)byte;
}

/* Numbers may be of any length, so they are compared as text. */
static size_t find_number(const char **cursor)
{
	*cursor += strspn(*cursor, "0");
	return strspn(*cursor, "0123456789");
}

int version_compare(const char *a, const char *b)
{
	while (*a || *b) {
		for (; is_text(*a) || is_text(*b); a++, b++)
			if (*a != *b)
				return COMPARE(rank(*a), rank(*b));

		const size_t a_length = find_number(&a), b_length = find_number(&b);
		const int order =
			a_length == b_length ? memcmp(a, b, a_length) : COMPARE(a_length, b_length);

		if (order)
			return order;
		a += a_length;
		b += b_length;
	}
	return 0;
}
