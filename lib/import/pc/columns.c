#include "import/pc/columns.h"

#include "base/number.h"
#include "base/text.h"

bool columns_read(struct input *input, bool (*take)(void *context, const char *line), void *context,
		  struct error *error)
{
	struct line line;
	bool ok = true, any = false;

	while (ok && input_line(input, &line)) {
		const char *text = skip_blanks(line.text);

		if (!*text || *text == '#')
			continue;
		ok = take(context, text);
		any |= ok;
	}
	ok = ok && input_ok(input, error);
	if (!ok && !any)
		input_advise(input, INPUT_ADDRESSES, error);
	return ok;
}

static bool end_column(const char **cursor, const char *end)
{
	const char *next = skip_blanks(end);

	if (*next == ',' || *next == ';')
		next = skip_blanks(next + 1);
	if (next == end && *end)
		return false;
	*cursor = next;
	return true;
}

bool column_hex(const char **cursor, uint64_t *value)
{
	const char *at = *cursor;

	if (at[0] == '0' && (at[1] == 'x' || at[1] == 'X'))
		at += 2;
	return scan_hex(&at, value) && end_column(cursor, at);
}

bool column_decimal(const char **cursor, uint64_t *value)
{
	const char *at = *cursor;

	return scan_decimal(&at, value) && end_column(cursor, at);
}
