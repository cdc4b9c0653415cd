#include "profile/write.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/output.h"
#include "profile/fields.h"

enum {
	STEPS_ON_A_LINE = 100
};

struct writer {
	const struct profile *profile;
	FILE *stream;
	struct groups records;	/* by frame */
	struct groups children; /* by parent; the functions are the last group */
	struct buffer line;
	bool compact;
};

static int compare_locations(struct location a, struct location b)
{
	return a.offset != b.offset ? COMPARE(a.offset, b.offset)
				    : COMPARE(a.discriminator, b.discriminator);
}

static int compare_records(const void *first, const void *second, void *context)
{
	const struct profile *profile = context;
	const struct record *a = &profile->records[*(const uint32_t *)first];
	const struct record *b = &profile->records[*(const uint32_t *)second];
	int order = compare_locations(a->location, b->location);

	if (!order)
		order = COMPARE(a->kind, b->kind);
	if (!order)
		order = COMPARE(b->count, a->count);
	return order ? order : names_compare(profile->names, a->target, b->target);
}

static int compare_frames(const void *first, const void *second, void *context)
{
	const struct profile *profile = context;
	const struct frame *a = &profile->frames[*(const frame_id *)first];
	const struct frame *b = &profile->frames[*(const frame_id *)second];
	const int order = a->parent == NONE ? COMPARE(b->total, a->total)
					    : compare_locations(a->site, b->site);

	return order ? order : names_compare(profile->names, a->name, b->name);
}

/* Functions without a first come last, since NONE is the greatest value. */
static int compare_first_calls(const void *first, const void *second, void *context)
{
	const struct profile *profile = context;
	const struct frame *a = &profile->frames[*(const frame_id *)first];
	const struct frame *b = &profile->frames[*(const frame_id *)second];
	const int order = COMPARE(a->facts.first, b->facts.first);

	return order ? order : names_compare(profile->names, a->name, b->name);
}

static void end_line(struct writer *writer)
{
	if (!writer->line.length)
		return;
	buffer_add_char(&writer->line, '\n');
	fwrite(writer->line.text, 1, writer->line.length, writer->stream);
	buffer_reset(&writer->line);
}

static void add_number(struct writer *writer, const char *before, uint64_t number)
{
	buffer_add_string(&writer->line, before);
	buffer_add_fixed(&writer->line, number, 0);
}

static void add_named(struct writer *writer, name_id name, uint64_t count)
{
	buffer_add_string(&writer->line, names_text(writer->profile->names, name));
	add_number(writer, ":", count);
}

static void start_line(struct writer *writer, size_t depth)
{
	end_line(writer);
	while (depth--)
		buffer_add_char(&writer->line, ' ');
}

static void start_location(struct writer *writer, size_t depth, struct location location)
{
	start_line(writer, depth);
	add_number(writer, "", location.offset);
	if (location.discriminator || location.offset > UINT16_MAX)
		add_number(writer, ".", location.discriminator);
	buffer_add_string(&writer->line, ": ");
}

static void write_records(struct writer *writer, frame_id frame, size_t depth)
{
	const struct profile *profile = writer->profile;
	const struct group group = groups_get(&writer->records, frame);
	const struct record *last = NULL;

	sort_array_with(group.members, group.count, sizeof *group.members, compare_records,
			(void *)profile);
	for (size_t i = 0; i < group.count; i++) {
		const struct record *record = &profile->records[group.members[i]];
		const bool vtable = record->kind == RECORD_VTABLE;

		/*
		 * A line that nears the limit on length continues on another for the same location.
		 */
		if (!last || compare_locations(last->location, record->location) ||
		    vtable != (last->kind == RECORD_VTABLE) ||
		    writer->line.length + profile->names->entries[record->target].length >
			    LIMIT_LINE_BYTES / 2) {
			start_location(writer, depth, record->location);
			if (vtable)
				buffer_add_string(&writer->line, "vtables");
			else
				add_number(writer, "",
					   record->kind == RECORD_COST ? record->count : 0);
		}
		if (record->kind != RECORD_COST) {
			buffer_add_char(&writer->line, ' ');
			add_named(writer, record->target, record->count);
		}
		last = record;
	}
}

static void write_attributes(struct writer *writer, const struct frame *frame, size_t depth)
{
	if (frame->has_checksum) {
		start_line(writer, depth);
		add_number(writer, "!CFGChecksum: ", frame->checksum);
	}
	if (frame->attributes) {
		start_line(writer, depth);
		add_number(writer, "!Attributes: ", frame->attributes);
	}
	if (frame->flat) {
		start_line(writer, depth);
		buffer_add_string(&writer->line, "!Flat");
	}
}

static void write_header(struct writer *writer, const struct frame *function)
{
	struct facts facts = function->facts;

	if (writer->compact)
		facts.first = NONE;
	end_line(writer);
	add_named(writer, function->name, function->total);
	add_number(writer, ":", function->head);
	end_line(writer);
	fields_format(&writer->line, &facts, writer->profile->names);
	if (writer->line.length)
		fputs("#=", writer->stream);
}

static void write_frames(struct writer *writer, size_t parent, size_t depth)
{
	const struct group group = groups_get(&writer->children, parent);

	sort_array_with(group.members, group.count, sizeof *group.members,
			writer->compact && !depth ? compare_first_calls : compare_frames,
			(void *)writer->profile);
	for (size_t i = 0; i < group.count; i++) {
		const struct frame *frame = &writer->profile->frames[group.members[i]];

		if (depth) {
			start_location(writer, depth, frame->site);
			add_named(writer, frame->name, frame->total);
		} else {
			write_header(writer, frame);
		}
		write_records(writer, group.members[i], depth + 1);
		write_frames(writer, group.members[i], depth + 1);
		write_attributes(writer, frame, depth + 1);
	}
}

/* After write_frames, which has sorted the functions. */
static void write_first_steps(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	const struct group functions = groups_get(&writer->children, profile->frame_count);
	uint32_t previous = 0;

	for (size_t i = 0; i < functions.count; i++) {
		const uint32_t first = profile->frames[functions.members[i]].facts.first;

		if (first == NONE)
			break;
		if (i % STEPS_ON_A_LINE == 0) {
			end_line(writer);
			buffer_add_string(&writer->line, "#=first");
		}
		add_number(writer, " ", first - previous);
		previous = first;
	}
}

static size_t frame_of_record(const void *profile, size_t record)
{
	return ((const struct profile *)profile)->records[record].frame;
}

static size_t parent_of_frame(const void *context, size_t frame)
{
	const struct profile *profile = context;
	const frame_id parent = profile->frames[frame].parent;

	return parent == NONE ? profile->frame_count : parent;
}

void profile_group(const struct profile *profile, struct groups *records, struct groups *children)
{
	groups_init(records, profile->frame_count, profile->record_count, frame_of_record, profile);
	groups_init(children, profile->frame_count + 1, profile->frame_count, parent_of_frame,
		    profile);
}

static void write_profile(const struct profile *profile, FILE *stream, bool compact)
{
	struct writer writer = {.profile = profile, .stream = stream, .compact = compact};

	profile_group(profile, &writer.records, &writer.children);
	fprintf(stream, "# profiledb.format: %d\n", PROFILE_FORMAT);
	for (size_t i = 0; i < profile->meta.count; i++)
		fprintf(stream, "# profiledb.%s: %s\n", profile->meta.entries[i].key,
			profile->meta.entries[i].json);
	write_frames(&writer, profile->frame_count, 0);
	if (compact)
		write_first_steps(&writer);
	end_line(&writer);
	fputs("# profiledb.end\n", stream);
	groups_release(&writer.records);
	groups_release(&writer.children);
	buffer_release(&writer.line);
}

void profile_write(const struct profile *profile, FILE *stream)
{
	write_profile(profile, stream, false);
}

bool profile_check_writable(const struct profile *profile, struct error *error)
{
	return profile->frame_count ||
	       fail(error, "the profile would have no function, so none was written");
}

static bool save(const struct profile *profile, const char *path, bool compact, struct error *error)
{
	struct output output;

	if (!profile_check_writable(profile, error) || !output_open(&output, path, error))
		return false;
	write_profile(profile, output.stream, compact);
	return output_commit(&output, error);
}

bool profile_save(const struct profile *profile, const char *path, struct error *error)
{
	return save(profile, path, false, error);
}

bool profile_save_compact(const struct profile *profile, const char *path, struct error *error)
{
	return save(profile, path, true, error);
}
