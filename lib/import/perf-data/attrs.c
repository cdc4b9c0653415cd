#include "import/perf-data/attrs.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "sampling/event-choice.h"

/* Positions among the bit-fields of perf_event_attr. */
enum {
	FLAG_FREQ = 10,
	FLAG_SAMPLE_ID_ALL = 18
};

/* A big-endian compiler fills each byte from the top. */
static bool has_flag(const unsigned char *flags, unsigned position, bool swapped)
{
	const bool big_endian = swapped != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);

	return flags[position / 8] >> (big_endian ? 7 - position % 8 : position % 8) & 1;
}

/* For recordings that do not name their events. */
static char *default_name(const struct perf_event_attr *attr)
{
	static const char *const names[][3] = {
		[PERF_TYPE_HARDWARE] = {"cycles", "instructions", "cache-references"},
		[PERF_TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults"},
	};

	/* With several kinds of core, the upper half says which. */
	const uint64_t config =
		attr->type == PERF_TYPE_HARDWARE ? (uint32_t)attr->config : attr->config;

	if (attr->type < COUNT_OF(names) && config < COUNT_OF(*names))
		return xstrdup(names[attr->type][config]);
	return xasprintf("event-%" PRIu32 "-%" PRIx64, attr->type, (uint64_t)attr->config);
}

bool attrs_add(struct attrs *attrs, struct cursor *cursor)
{
	struct cursor fields = *cursor;
	struct perf_event_attr attr = {.type = cursor_u32(&fields)};
	const uint32_t stated = cursor_u32(&fields), size = stated ? stated : PERF_ATTR_SIZE_VER0;

	if (size < PERF_ATTR_SIZE_VER0 || !cursor_take(cursor, size, 1) ||
	    attrs->count == LIMIT_EVENTS)
		return false;
	/* What an older perf did not write reads as 0. */
	fields.size = cursor->at;
	attr.config = cursor_u64(&fields);
	attr.sample_period = cursor_u64(&fields);
	attr.sample_type = cursor_u64(&fields);
	attr.read_format = cursor_u64(&fields);

	const unsigned char *flags = cursor_take(&fields, 4, 8);

	attr.freq = flags && has_flag(flags, FLAG_FREQ, fields.swapped);
	attr.sample_id_all = flags && has_flag(flags, FLAG_SAMPLE_ID_ALL, fields.swapped);
	attr.branch_sample_type = cursor_u64(&fields);
	attr.sample_regs_user = cursor_u64(&fields);
	if (!attrs->list)
		attrs->list = xcalloc(LIMIT_EVENTS, sizeof *attrs->list);
	attrs->list[attrs->count] =
		(struct attr){event_layout_of(&attr), default_name(&attr), NONE};
	attrs->list[attrs->count++].layout.swapped = cursor->swapped;
	return true;
}

void attrs_add_ids(struct attrs *attrs, struct cursor *cursor)
{
	while (cursor->size - cursor->at >= 8)
		*map_at(&attrs->by_id, cursor_u64(cursor), 0) = attrs->count - 1;
}

void attr_rename(struct attr *attr, const char *name)
{
	free(attr->name);
	attr->name = xstrdup(name);
}

struct attr *attrs_find(const struct attrs *attrs, uint64_t id)
{
	const uint64_t *position = map_find(&attrs->by_id, id, 0);

	/* The records that perf makes up have id 0. */
	if (!position)
		return !id || attrs->count == 1 ? attrs->list : NULL;
	return &attrs->list[*position];
}

/* perf makes sure that the id is in the same place for all events. 0 if there is none. */
static size_t id_offset(const struct event_layout *layout, bool sample, size_t size)
{
	const uint64_t type = layout->sample_type;
	const uint64_t before =
		PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	const uint64_t between = type & (sample ? before : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
	const size_t distance =
		8 + (type & PERF_SAMPLE_IDENTIFIER ? 0 : 8 * (size_t)__builtin_popcountll(between));

	if (!(type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)) ||
	    (!sample && !layout->sample_id_all) || distance + 8 > size)
		return 0;
	return sample ? distance : size - distance;
}

struct attr *attrs_of_record(const struct attrs *attrs, const unsigned char *record)
{
	if (attrs->count < 2)
		return attrs->list;

	const struct event_layout *layout = &attrs->list->layout;
	const bool sample = load_u32(record, layout->swapped) == PERF_RECORD_SAMPLE;
	const size_t at = id_offset(layout, sample, load_u16(record + 6, layout->swapped));
	struct attr *attr = attrs_find(attrs, at ? load_u64(record + at, layout->swapped) : 0);

	return attr || sample ? attr : attrs->list;
}

void attrs_release(struct attrs *attrs)
{
	for (size_t i = 0; i < attrs->count; i++)
		free(attrs->list[i].name);
	free(attrs->list);
	map_release(&attrs->by_id);
}
