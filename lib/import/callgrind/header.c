#include "import/callgrind/header.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

enum {
	LONGEST_EVENT_LINE = 4096
};

#define header_fail(header, ...) input_fail((header)->input, (header)->error, __VA_ARGS__)

void header_init(struct header *header, const char *event, const struct input *input,
		 struct error *error)
{
	*header = (struct header){
		.input = input,
		.error = error,
		.events.chosen = event ? xstrdup(event) : NULL,
		.position_count = 1,
	};
}

void header_release(struct header *header)
{
	events_release(&header->events);
	map_release(&header->parts);
}

bool header_ready(struct header *header)
{
	struct events *events = &header->events;

	if (!events->columns)
		return header_fail(header, "no 'events:' line comes before the costs");
	return events->resolved || events_resolve(events) ||
	       header_fail(header, "no event %s; it has %s", events->chosen, events->columns);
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
	if (!events_count(&header->events, text, &total))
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

static void note_part(struct header *header, const char *text)
{
	uint64_t part;

	if (!scan_decimal(&text, &part))
		return;
	map_at(&header->parts, part, 0);
	if (part > header->last_part)
		header->last_part = part;
}

bool header_read(struct header *header, const char *key, const char *text)
{
	uint64_t version;

	if (after_prefix(key, "event") && strlen(text) > LONGEST_EVENT_LINE)
		return header_fail(header, "the events take more than the limit of %d bytes",
				   LONGEST_EVENT_LINE);
	if (equal(key, "positions"))
		return read_positions(header, text);
	if (equal(key, "totals"))
		return read_totals(header, text);
	if (equal(key, "version")) {
		if (scan_decimal(&text, &version) && version > 1)
			return header_fail(
				header, "version %" PRIu64 " of the callgrind format is not known",
				version);
	} else if (equal(key, "events")) {
		events_set_columns(&header->events, text);
	} else if (equal(key, "event")) {
		events_define(&header->events, text);
	} else if (equal(key, "creator")) {
		if (!header_check_closed(header))
			return false;
		header->from_valgrind = after_prefix(text, "callgrind-");
		header->part_cost = 0;
	} else if (equal(key, "part")) {
		note_part(header, text);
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
