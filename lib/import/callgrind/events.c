#include "import/callgrind/events.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

bool callgrind_scan_number(const char **cursor, uint64_t *value)
{
	const char *at = *cursor;

	if (at[0] != '0' || at[1] != 'x')
		return scan_decimal(cursor, value);
	at += 2;
	if (!scan_hex(&at, value))
		return false;
	*cursor = at;
	return true;
}

void events_set_columns(struct events *events, const char *text)
{
	free(events->columns);
	events->columns = xstrdup(text);
	events->resolved = false;
	if (!events->chosen)
		events->chosen = xstrndup(text, strcspn(text, " \t"));
}

/* "Misses = I1mr + 2 * D1mr : a long name" */
void events_define(struct events *events, const char *text)
{
	const char *rest = events->chosen ? after_prefix(text, events->chosen) : NULL;

	if (!rest || *(rest = skip_blanks(rest)) != '=')
		return;
	free(events->formula);
	events->formula = xstrndup(rest + 1, strcspn(rest + 1, ":"));
	events->resolved = false;
}

static size_t number_columns(const char *text, struct names *names, struct by_name *columns)
{
	size_t count = 0;

	for (size_t length; (length = strcspn(text, " \t")); text = skip_blanks(text + length))
		by_name_set(columns, names_intern(names, text, length), count++);
	return count;
}

static bool add_term(struct events *events, uint32_t column, uint64_t factor)
{
	if (column == NONE)
		return false;
	events->factors[column] = count_add(events->factors[column], factor);
	if (column >= events->factor_count)
		events->factor_count = column + 1;
	return true;
}

static bool add_formula(struct events *events, const struct names *names,
			const struct by_name *columns)
{
	for (const char *at = events->formula;; at++) {
		uint64_t factor = 1;

		at = skip_blanks(at);
		if (callgrind_scan_number(&at, &factor))
			at += strspn(at, " \t*");

		const size_t length = strcspn(at, " \t+");

		if (!add_term(events, by_name_get(columns, names_find(names, at, length)), factor))
			return false;
		at = skip_blanks(at + length);
		if (*at != '+')
			return !*at;
	}
}

bool events_resolve(struct events *events)
{
	struct names names = {0};
	struct by_name columns = {0};
	const size_t count = number_columns(events->columns, &names, &columns);
	const name_id chosen = names_find(&names, events->chosen, strlen(events->chosen));

	free(events->factors);
	events->factors = xcalloc(count, sizeof *events->factors);
	events->factor_count = 0;
	events->resolved = add_term(events, by_name_get(&columns, chosen), 1) ||
			   (events->formula && add_formula(events, &names, &columns));
	by_name_release(&columns);
	names_release(&names);
	return events->resolved;
}

/* Columns left off the end are 0, and cachegrind writes a dot for it. */
bool events_count(const struct events *events, const char *text, uint64_t *count)
{
	*count = 0;
	for (size_t i = 0; i < events->factor_count && *(text = skip_blanks(text)); i++) {
		const uint64_t factor = events->factors[i];
		uint64_t value = 0;

		if (!factor)
			text += strcspn(text, " \t");
		else if (*text == '.')
			text++;
		else if (!callgrind_scan_number(&text, &value))
			return false;
		if (*text && !is_blank(*text))
			return false;
		*count = count_add(*count, factor > 1 ? count_scale(value, factor, 1) : value);
	}
	return true;
}

void events_release(struct events *events)
{
	free(events->chosen);
	free(events->columns);
	free(events->formula);
	free(events->factors);
}
