/*
 * The messages of pprof's profile.proto. Fields come in any order and refer to one another, so the
 * whole file is held in memory, and each kind is read in a pass of its own.
 */
#include "import/pprof/file.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/pair-map.h"
#include "import/pprof/wire.h"

/* The numbers of the fields that are used, as MESSAGE_FIELD. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,
	VALUE_TYPE_TYPE = 1,
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,
	ANY_ID = 1,
	MAPPING_START = 2,
	MAPPING_OFFSET = 4,
	MAPPING_FILENAME = 5,
	MAPPING_BUILD_ID = 6,
	LOCATION_MAPPING = 2,
	LOCATION_ADDRESS = 3,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,
	FUNCTION_NAME = 2,
	FUNCTION_SYSTEM_NAME = 3,
	FUNCTION_START_LINE = 5,
};

struct reader {
	struct pprof_file *file;
	struct wire profile;
	name_id empty, *strings, *events;
	struct pprof_line *functions;
	size_t string_count, event_count, function_count;
	size_t string_capacity, event_capacity, function_capacity;
	struct map positions; /* from a field of the profile and an id */

	uint32_t weight_column, samples_column; /* the second may be NONE */
	uint64_t period;			/* the weight of one sample; 0 if unknown */
};

static name_id string_field(const struct reader *reader, struct wire message, uint64_t number)
{
	const uint64_t index = wire_number(message, number);

	if (index < reader->string_count)
		return reader->strings[index];
	wire_fail(&message, "it refers to a string that is missing");
	return reader->empty;
}

static void define_id(struct reader *reader, struct wire message, uint64_t kind, size_t position)
{
	const size_t known = reader->positions.count;

	*map_at(&reader->positions, kind, wire_number(message, ANY_ID)) = position;
	if (reader->positions.count == known)
		wire_fail(&message, "an id is used twice; join profiles with prof-merge, not cat");
}

static uint32_t find_id(const struct reader *reader, struct wire place, uint64_t kind, uint64_t id)
{
	const uint64_t *position = map_find(&reader->positions, kind, id);

	if (!position)
		wire_fail(&place, "it refers to a location, function or mapping that is missing");
	return position ? (uint32_t)*position : NONE;
}

static void read_string(struct reader *reader, struct wire bytes)
{
	const char *text = (const char *)bytes.at;

	GROW(reader->strings, reader->string_capacity, reader->string_count + 1);
	reader->strings[reader->string_count++] = names_intern(
		&reader->file->names, text, strnlen(text, (size_t)(bytes.end - bytes.at)));
}

static void read_event(struct reader *reader, struct wire message)
{
	GROW(reader->events, reader->event_capacity, reader->event_count + 1);
	reader->events[reader->event_count++] = string_field(reader, message, VALUE_TYPE_TYPE);
}

static void read_mapping(struct reader *reader, struct wire message)
{
	struct pprof_file *file = reader->file;

	define_id(reader, message, PROFILE_MAPPING, file->mapping_count);
	GROW(file->mappings, file->mapping_capacity, file->mapping_count + 1);
	file->mappings[file->mapping_count++] = (struct pprof_mapping){
		wire_number(message, MAPPING_START), wire_number(message, MAPPING_OFFSET),
		string_field(reader, message, MAPPING_FILENAME),
		string_field(reader, message, MAPPING_BUILD_ID)};
}

/* The plain name is for people, and has lost its parameters and template arguments. */
static void read_function(struct reader *reader, struct wire message)
{
	const name_id symbol = string_field(reader, message, FUNCTION_SYSTEM_NAME);

	define_id(reader, message, PROFILE_FUNCTION, reader->function_count);
	GROW(reader->functions, reader->function_capacity, reader->function_count + 1);
	reader->functions[reader->function_count++] = (struct pprof_line){
		.function = symbol != reader->empty ? symbol
						    : string_field(reader, message, FUNCTION_NAME),
		.declared_at = wire_number(message, FUNCTION_START_LINE)};
}

static void read_line(struct reader *reader, struct wire message)
{
	struct pprof_file *file = reader->file;
	const uint64_t id = wire_number(message, LINE_FUNCTION);
	const uint32_t function = id ? find_id(reader, message, PROFILE_FUNCTION, id) : NONE;

	if (function >= reader->function_count ||
	    reader->functions[function].function == reader->empty)
		return;
	GROW(file->lines, file->line_capacity, file->line_count + 1);
	file->lines[file->line_count] = reader->functions[function];
	file->lines[file->line_count++].number = wire_number(message, LINE_NUMBER);
}

static void read_each(struct reader *reader, struct wire message, uint64_t number,
		      void (*read)(struct reader *, struct wire))
{
	for (struct wire field; wire_next_field(&message, number, &field);)
		read(reader, field);
}

static void read_location(struct reader *reader, struct wire message)
{
	struct pprof_file *file = reader->file;
	const uint64_t mapping = wire_number(message, LOCATION_MAPPING);
	const size_t first = file->line_count;

	read_each(reader, message, LOCATION_LINE, read_line);
	if (file->line_count - first > LIMIT_NESTING)
		wire_fail(&message, "inlined frames nest deeper than the limit");
	define_id(reader, message, PROFILE_LOCATION, file->location_count);
	GROW(file->locations, file->location_capacity, file->location_count + 1);
	file->locations[file->location_count++] = (struct pprof_location){
		wire_number(message, LOCATION_ADDRESS),
		mapping ? find_id(reader, message, PROFILE_MAPPING, mapping) : NONE, first,
		file->line_count - first};
}

static void read_sample(struct reader *reader, struct wire message)
{
	const size_t first = reader->file->step_count;
	uint64_t value, weight = 0, samples = 0;
	size_t column = 0;
	struct wire list;

	for (struct wire rest = message; wire_next_field(&rest, SAMPLE_LOCATION, &list);)
		while (wire_next_number(&list, &value))
			pprof_add_step(reader->file,
				       find_id(reader, message, PROFILE_LOCATION, value));
	for (struct wire rest = message; wire_next_field(&rest, SAMPLE_VALUE, &list);) {
		for (; wire_next_number(&list, &value); column++) {
			weight = column == reader->weight_column ? value : weight;
			samples = column == reader->samples_column ? value : samples;
		}
	}
	if (column != reader->event_count)
		wire_fail(&message, "a sample does not have one value for each event");
	if (weight > INT64_MAX || samples > INT64_MAX)
		wire_fail(&message, "a value is negative, as in a difference of two profiles");
	if (!samples && reader->period)
		samples = weight / reader->period;
	pprof_end_stack(reader->file, first, weight, samples ? samples : 1);
}

static bool choose_columns(struct reader *reader, const char *event, struct error *error)
{
	const name_id usual = string_field(reader, reader->profile, PROFILE_DEFAULT_SAMPLE_TYPE);
	const name_id samples = pprof_intern(reader->file, "samples");
	struct wire rest = reader->profile, period_type;

	reader->weight_column = pprof_choose_event(
		reader->file, reader->events, reader->event_count,
		usual != reader->empty ? usual : reader->events[reader->event_count - 1], event,
		error);
	if (reader->weight_column == NONE)
		return false;
	for (size_t i = 0; i < reader->event_count; i++)
		if (reader->events[i] == samples)
			reader->samples_column = (uint32_t)i;
	if (wire_next_field(&rest, PROFILE_PERIOD_TYPE, &period_type) &&
	    string_field(reader, period_type, VALUE_TYPE_TYPE) ==
		    reader->events[reader->weight_column])
		reader->period = wire_number(reader->profile, PROFILE_PERIOD);
	return true;
}

bool pprof_read_protobuf(struct pprof_file *file, struct input *input, const char *event,
			 struct error *error)
{
	size_t length;
	const unsigned char *bytes = input_peek(input, SIZE_MAX, &length);
	struct wire_fault fault = {0};
	struct reader reader = {file,
				{bytes, bytes + length, &fault},
				pprof_intern(file, ""),
				.samples_column = NONE};

	read_each(&reader, reader.profile, PROFILE_STRING, read_string);
	read_each(&reader, reader.profile, PROFILE_SAMPLE_TYPE, read_event);
	if (!reader.event_count)
		wire_fail(&reader.profile, "not a pprof profile, since it names no event");
	read_each(&reader, reader.profile, PROFILE_MAPPING, read_mapping);
	read_each(&reader, reader.profile, PROFILE_FUNCTION, read_function);
	read_each(&reader, reader.profile, PROFILE_LOCATION, read_location);

	const bool chosen = input_ok(input, error) && !fault.cause && reader.event_count &&
			    choose_columns(&reader, event, error);

	if (chosen)
		read_each(&reader, reader.profile, PROFILE_SAMPLE, read_sample);
	if (fault.cause) {
		input_error_at(input, (uint64_t)(fault.at - bytes), error, "%s", fault.cause);
		input_advise(input, INPUT_PPROF, error);
	}
	free(reader.strings);
	free(reader.events);
	free(reader.functions);
	map_release(&reader.positions);
	return chosen && !fault.cause;
}
