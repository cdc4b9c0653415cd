#include "import/callgrind/header.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/number.h"
#include "base/text.h"

enum {
	LONGEST_EVENT_LINE = 4096
};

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

static void set_columns(struct header *header, const char *text)
{
	free(header->columns);
	header->columns = xstrdup(text);
	header->factor_count = 0;
	if (!header->event)
		header->event = xstrndup(text, strcspn(text, " \t"));
}

/* "Misses = I1mr + 2 * D1mr : a long name" */
static void define_event(struct header *header, const char *text)
{
	const char *rest = header->event ? after_prefix(text, header->event) : NULL;

	if (!rest || *(rest = skip_blanks(rest)) != '=')
		return;
	free(header->formula);
	header->formula = xstrndup(rest + 1, strcspn(rest + 1, ":"));
	header->factor_count = 0;
}

static bool add_term(struct header *header, uint32_t column, uint64_t factor)
{
	if (column == NONE)
		return false;
	header->factors[column] = count_add(header->factors[column], factor);
	if (column >= header->factor_count)
		header->factor_count = column + 1;
	return true;
}

static bool add_formula(struct header *header, const struct names *names,
			const struct by_name *columns)
{
	for (const char *at = header->formula;; at++) {
		uint64_t factor = 1;

		at = skip_blanks(at);
		if (callgrind_scan_number(&at, &factor))
			at += strspn(at, " \t*");

		const size_t length = strcspn(at, " \t+");

		if (!add_term(header, by_name_get(columns, names_find(names, at, length)), factor))
			return false;
		at = skip_blanks(at + length);
		if (*at != '+')
			return !*at;
	}
}

static bool find_factors(struct header *header)
{
	struct names names = {0};
	struct by_name columns = {0};
	const char *text = header->columns;
	size_t count = 0;

	if (!text)
		return header_fail(header, "no 'events:' line comes before the costs");
	for (size_t length; (length = strcspn(text, " \t")); text = skip_blanks(text + length))
		by_name_set(&columns, names_intern(&names, text, length), count++);
	free(header->factors);
	header->factors = xcalloc(count, sizeof *header->factors);

	const name_id event = names_find(&names, header->event, strlen(header->event));
	const bool found = add_term(header, by_name_get(&columns, event), 1) ||
			   (header->formula && add_formula(header, &names, &columns));

	by_name_release(&columns);
	names_release(&names);
	return found ||
	       header_fail(header, "no event %s; it has %s", header->event, header->columns);
}

bool header_ready(struct header *header)
{
	return header->factor_count || find_factors(header);
}

/* Columns left off the end are 0, and cachegrind writes a dot for it. */
bool header_count(const struct header *header, const char *text, uint64_t *count)
{
	*count = 0;
	for (size_t i = 0; i < header->factor_count && *(text = skip_blanks(text)); i++) {
		const uint64_t factor = header->factors[i];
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

bool header_check_closed(const struct header *header)
{
	return !header->from_valgrind || !header->part_open ||
	       header_fail(header, "cut short: callgrind's closing 'totals:' line is missing");
}

static bool read_positions(struct header *header, const char *text)
{
	header->has_addresses = after_prefix(text, "instr") || after_prefix(text, "addr");
	for (header->position_count = 0; *text; text = skip_blanks(text + strcspn(text, " \t")))
		header->position_count++;
	return (header->position_count && header->position_count <= MOST_POSITIONS) ||
	       header_fail(header, "positions must be some of instr, bb and line");
}

static bool read_totals(struct header *header, const char *text)
{
	uint64_t total;

	/* Other writers put it first, or add up something else. */
	if (!header->from_valgrind)
		return true;
	if (!header_ready(header))
		return false;
	if (!header_count(header, text, &total))
		return header_fail(header, "the totals are not numbers");
	if (total != header->part_cost)
		return header_fail(header,
				   "damaged or cut short: the costs add up to %" PRIu64
				   ", but the total is %" PRIu64,
				   header->part_cost, total);
	header->part_cost = 0;
	header->part_open = false;
	return true;
}

bool header_read(struct header *header, const char *key, const char *text)
{
	uint64_t number;

	if (after_prefix(key, "event") && strlen(text) > LONGEST_EVENT_LINE)
		return header_fail(header, "the events take more than the limit of %d bytes",
				   LONGEST_EVENT_LINE);
	if (equal(key, "positions"))
		return read_positions(header, text);
	if (equal(key, "totals"))
		return read_totals(header, text);
	if (equal(key, "version")) {
		if (scan_decimal(&text, &number) && number > 1)
			return header_fail(
				header, "version %" PRIu64 " of the callgrind format is not known",
				number);
	} else if (equal(key, "events")) {
		set_columns(header, text);
	} else if (equal(key, "event")) {
		define_event(header, text);
	} else if (equal(key, "creator")) {
		if (!header_check_closed(header))
			return false;
		header->from_valgrind = after_prefix(text, "callgrind-");
		header->part_cost = 0;
	} else if (equal(key, "part")) {
		if (scan_decimal(&text, &number)) {
			map_at(&header->parts, number, 0);
			header->last_part = number > header->last_part ? number : header->last_part;
		}
		header->part_open = true;
	} else if (equal(key, "thread")) {
		header->one_thread = true;
	} else if (equal(key, "desc")) {
		header->terminated |= equal(text, "Trigger: Program termination");
	}
	return true;
}

bool header_covers_run(const struct header *header)
{
	return header->from_valgrind && header->terminated && !header->one_thread &&
	       header->parts.count == header->last_part;
}

void header_release(struct header *header)
{
	free(header->event);
	free(header->columns);
	free(header->formula);
	free(header->factors);
	map_release(&header->parts);
}
