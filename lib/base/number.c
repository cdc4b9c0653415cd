#include "base/number.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/text.h"

static unsigned hex_digit(char byte)
{
	const unsigned letter = (unsigned)(byte | 0x20) - 'a';

	return is_digit(byte) ? (unsigned)(byte - '0') : letter < 6 ? letter + 10 : 16;
}

bool scan_hex(const char **cursor, uint64_t *value)
{
	const char *at = *cursor;
	uint64_t result = 0;

	if (hex_digit(*at) == 16)
		return false;
	for (unsigned digit; (digit = hex_digit(*at)) < 16; at++)
		if (!append_digit(&result, 16, digit))
			return false;
	*cursor = at;
	*value = result;
	return true;
}

static int64_t scan_exponent(const char **cursor)
{
	const char *at = *cursor;
	uint64_t size;

	if (*at != 'e' && *at != 'E')
		return 0;

	const bool negative = *++at == '-';

	at += *at == '-' || *at == '+';
	if (!scan_decimal(&at, &size) || size > 400)
		return 0;
	*cursor = at;
	return negative ? -(int64_t)size : (int64_t)size;
}

bool scan_fixed(const char **cursor, unsigned decimals, uint64_t *value)
{
	const char *start = *cursor, *end = start;

	while (is_digit(*end))
		end++;

	int64_t places = end - start + (int64_t)decimals;

	if (*end == '.' && is_digit(end[1]))
		for (end++; is_digit(*end);)
			end++;
	if (end == start)
		return false;

	const char *after = end;
	uint64_t result = 0;
	bool non_zero = false, round_up = false;

	places += scan_exponent(&after);
	for (const char *at = start; at < end; at++) {
		if (*at == '.')
			continue;
		non_zero |= *at != '0';
		round_up |= places == 0 && *at >= '5';
		if (places-- > 0 && !append_digit(&result, 10, (unsigned)(*at - '0')))
			return false;
	}
	while (places-- > 0)
		if (!append_digit(&result, 10, 0))
			return false;
	if ((round_up || (non_zero && !result)) && !++result)
		return false;
	*cursor = after;
	*value = result;
	return true;
}

void buffer_add_fixed(struct buffer *buffer, uint64_t value, unsigned decimals)
{
	char text[48], *const end = text + sizeof text, *at = end;

	for (; decimals && value % 10 == 0; value /= 10)
		decimals--;
	for (unsigned place = 0; value || place <= decimals; place++, value /= 10) {
		if (place && place == decimals)
			*--at = '.';
		*--at = (char)('0' + value % 10);
	}
	buffer_add(buffer, at, (size_t)(end - at));
}

uint64_t count_saturate(void)
{
	if (!atomic_exchange(&diag_handler()->saturated, true))
		diag_warn("a count passed %" PRIu64 " and stays at that limit", UINT64_MAX);
	return UINT64_MAX;
}
