#include "import/callgrind/header.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

enum {
	LONGEST_EVENT_LINE = 4096
};

void header_init(struct header *header, const char *event)
{
	*header = (struct header){
		.events.chosen = event ? xstrdup(event) : NULL,
		.position_count = 1,
	};
}

void header_release(struct header *header)
{
	events_release(&header->events);
	map_release(&header->parts);
}

bool header_ready(struct header *header, const struct input *input, struct error *error)
{
	struct events *events = &header->events;

	if (!events->columns)
		return input_fail(input, error, "no 'events:' line comes before the costs");
	return events->resolved || events_resolve(events) ||
	       input_fail(input, error, "no event %s; it has %s", events->chosen, events->columns);
}

bool header_check_closed(const struct header *header, const struct input *input,
			 struct error *error)
{
	return !header->from_valgrind || !header->part_open ||
	       input_fail(input, error, "cut short: callgrind's closing 'totals:' line is missing");
}

static bool read_positions(struct header *header, const char *text, const struct input *input,
			   struct error *error)
{
	header->has_addresses = after_prefix(text, "instr") || after_prefix(text, "addr");
	for (header->position_count = 0; *text; text = skip_blanks(text + strcspn(text, " \t")))
		header->position_count++;
	return (header->position_count && header->position_count <= MOST_POSITIONS) ||
	       input_fail(input, error, "positions must be some of instr, bb and line");
}

static bool read_totals(struct header *header, const char *text, const struct input *input,
			struct error *error)
{
	uint64_t total;

	/* Other writers put it first, or add up something else. */
	if (!header->from_valgrind)
		return true;
	if (!header_ready(header, input, error))
		return false;
	if (!events_count(&header->events, text, &total))
		return input_fail(input, error, "the totals are not numbers");
	if (total != header->part_cost)
		return input_fail(input, error,
				  "damaged or cut short: the costs add up to %" PRIu64
				  ", but the total is %" PRIu64,
				  header->part_cost, total);
	header->part_cost = 0;
	header->part_open = false;
	return true;
}

static bool is_key(const char *line, size_t length, const char *key)
{
	return strlen(key) == length && after_prefix(line, key);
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

bool header_read(struct header *header, const char *line, size_t key_length,
		 const struct input *input, struct error *error)
{
	const char *text = skip_blanks(line + key_length + 1);
	uint64_t version;

	if (after_prefix(line, "event") && strlen(text) > LONGEST_EVENT_LINE)
		return input_fail(input, error, "the events take more than the limit of %d bytes",
				  LONGEST_EVENT_LINE);
	if (is_key(line, key_length, "positions"))
		return read_positions(header, text, input, error);
	if (is_key(line, key_length, "totals"))
		return read_totals(header, text, input, error);
	if (is_key(line, key_length, "version")) {
		if (scan_decimal(&text, &version) && version > 1)
			return input_fail(input, error,
					  "version %" PRIu64
					  " of the callgrind format is not known",
					  version);
	} else if (is_key(line, key_length, "events")) {
		events_set_columns(&header->events, text);
	} else if (is_key(line, key_length, "event")) {
		events_define(&header->events, text);
	} else if (is_key(line, key_length, "creator")) {
		if (!header_check_closed(header, input, error))
			return false;
		header->from_valgrind = after_prefix(text, "callgrind-");
		header->part_cost = 0;
	} else if (is_key(line, key_length, "part")) {
		note_part(header, text);
		header->part_open = true;
	} else if (is_key(line, key_length, "thread")) {
		header->one_thread = true;
	} else if (is_key(line, key_length, "desc")) {
		header->terminated |= equal(text, "Trigger: Program termination");
	}
	return true;
}

bool header_covers_run(const struct header *header)
{
	return header->from_valgrind && header->terminated && !header->one_thread &&
	       header->parts.count == header->last_part;
}
