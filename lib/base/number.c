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

	int64_t places = end - start + decimals;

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

static bool wide_less(struct wide a, struct wide b)
{
	return a.high != b.high ? a.high < b.high : a.low < b.low;
}

static struct wide wide_subtract(struct wide a, struct wide b)
{
	return (struct wide){a.high - b.high - (a.low < b.low), a.low - b.low};
}

/* Leaves the remainder in *rest. The quotient fits 64 bits. */
static uint64_t long_divide(struct wide *rest, struct wide divisor)
{
#ifdef __SIZEOF_INT128__
	const native_wide dividend = (native_wide)rest->high << 64 | rest->low;
	const native_wide by = (native_wide)divisor.high << 64 | divisor.low;
	const native_wide quotient = dividend / by, remainder = dividend - quotient * by;

	*rest = (struct wide){(uint64_t)(remainder >> 64), (uint64_t)remainder};
	return (uint64_t)quotient;
#else
	const uint64_t low = rest->low;
	uint64_t quotient = 0;

	*rest = wide_of(rest->high);
	for (int bit = 63; bit >= 0; bit--) {
		*rest = wide_add(wide_add(*rest, *rest), wide_of(low >> bit & 1));
		quotient <<= 1;
		if (!wide_less(*rest, divisor)) {
			*rest = wide_subtract(*rest, divisor);
			quotient |= 1;
		}
	}
	return quotient;
#endif
}

uint64_t wide_divide(struct wide dividend, struct wide divisor)
{
	if (wide_is_zero(dividend))
		return 0;
	if (!divisor.high && dividend.high >= divisor.low)
		return count_saturate();

	struct wide rest = dividend;
	const uint64_t quotient = long_divide(&rest, divisor);

	return count_add(quotient, !quotient || !wide_less(rest, wide_subtract(divisor, rest)));
}
