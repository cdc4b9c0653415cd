#include "sampling/event.h"

#include <sys/mman.h>

#include "sampling/cursor.h"

/* Newer than the oldest kernel headers that we build with. */
enum {
	FORMAT_LOST = 1 << 4,
	BRANCH_HW_INDEX = 1 << 17,
	BRANCH_COUNTERS = 1 << 19,
	MISC_MMAP_BUILD_ID = 1 << 14,
};

enum {
	FORMAT_TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	/* The fields between a sample's time and its period, which also end other records. */
	SAMPLE_IDS = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,
};

struct event_layout event_layout_of(const struct perf_event_attr *attr)
{
	return (struct event_layout){
		.sample_type = attr->sample_type,
		.read_format = attr->read_format,
		.branch_type = attr->branch_sample_type,
		.register_mask = attr->sample_regs_user,
		.period = attr->freq || !attr->sample_period ? 1 : attr->sample_period,
		.sample_id_all = attr->sample_id_all,
	};
}

static size_t bits_in(uint64_t mask)
{
	size_t count = 0;

	for (; mask; mask &= mask - 1)
		count++;
	return count;
}

static struct extent take_extent(struct cursor *cursor, uint64_t count, size_t size)
{
	const struct extent extent = {(uint16_t)cursor->at, (uint16_t)count};

	return cursor_take(cursor, count, size) ? extent : (struct extent){0};
}

/* A lone counter has the times between its value and its id; a group has them in front. */
static size_t words_before_id(uint64_t format)
{
	return 1 + (format & PERF_FORMAT_GROUP ? 0 : bits_in(format & FORMAT_TIMES));
}

static size_t counter_words(uint64_t format)
{
	return words_before_id(format) + bits_in(format & (PERF_FORMAT_ID | FORMAT_LOST));
}

static struct extent take_counters(struct cursor *cursor, uint64_t format)
{
	uint64_t count = 1;

	if (format & PERF_FORMAT_GROUP) {
		count = cursor_u64(cursor);
		cursor_take(cursor, bits_in(format & FORMAT_TIMES), 8);
	}
	return take_extent(cursor, count, 8 * counter_words(format));
}

uint64_t event_counter(const struct event *event, size_t index, uint64_t *id)
{
	const uint64_t format = event->layout->read_format;
	const size_t first = index * counter_words(format);

	*id = format & PERF_FORMAT_ID
		      ? event_word(event, event->sample.counters, first + words_before_id(format))
		      : 0;
	return event_word(event, event->sample.counters, first);
}

static struct extent take_branches(struct cursor *cursor, uint64_t branch_type)
{
	const uint64_t count = cursor_u64(cursor);

	if (branch_type & BRANCH_HW_INDEX)
		cursor_u64(cursor);

	const struct extent branches = take_extent(cursor, count, BRANCH_BYTES);

	if (branch_type & BRANCH_COUNTERS)
		cursor_take(cursor, count, 8);
	return branches;
}

static struct extent take_registers(struct cursor *cursor, uint64_t mask)
{
	const uint64_t abi = cursor_u64(cursor);
	const struct extent registers = take_extent(cursor, abi ? bits_in(mask) : 0, 8);

	/* A 32-bit process numbers its registers differently. */
	return abi & PERF_SAMPLE_REGS_ABI_64 ? registers : (struct extent){0};
}

static struct extent take_stack(struct cursor *cursor)
{
	struct extent stack = take_extent(cursor, cursor_u64(cursor), 1);
	const uint64_t copied = stack.count ? cursor_u64(cursor) : 0;

	cursor->overrun |= copied > stack.count;
	stack.count = (uint16_t)copied;
	return stack;
}

/* The fields after the user stack are of no use here. */
static void decode_sample(struct event *event, struct cursor *cursor)
{
	const struct event_layout *layout = event->layout;
	const uint64_t type = layout->sample_type;
	struct sample *sample = &event->sample;

	*sample = (struct sample){.period = layout->period};
	if (type & PERF_SAMPLE_IDENTIFIER)
		cursor_u64(cursor);
	if (type & PERF_SAMPLE_IP)
		sample->ip = cursor_u64(cursor);
	if (type & PERF_SAMPLE_TID) {
		event->pid = cursor_u32(cursor);
		event->tid = cursor_u32(cursor);
	}
	if (type & PERF_SAMPLE_TIME)
		event->time = cursor_u64(cursor);
	cursor_take(cursor, bits_in(type & (PERF_SAMPLE_ADDR | SAMPLE_IDS)), 8);
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = cursor_u64(cursor);
	if (type & PERF_SAMPLE_READ)
		sample->counters = take_counters(cursor, layout->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample->chain = take_extent(cursor, cursor_u64(cursor), 8);
	if (type & PERF_SAMPLE_RAW)
		cursor_take(cursor, cursor_u32(cursor), 1);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		sample->branches = take_branches(cursor, layout->branch_type);
	if (type & PERF_SAMPLE_REGS_USER)
		sample->registers = take_registers(cursor, layout->register_mask);
	if (type & PERF_SAMPLE_STACK_USER)
		sample->stack = take_stack(cursor);
}

static void decode_file(struct event *event, struct cursor *cursor)
{
	struct mmap_event *mmap = &event->mmap;

	if (event->misc & MISC_MMAP_BUILD_ID) {
		const unsigned char *length = cursor_take(cursor, 4, 1);

		mmap->build_id = take_extent(cursor, BUILD_ID_BYTES, 1);
		if (length && *length < mmap->build_id.count)
			mmap->build_id.count = *length;
	} else {
		mmap->identity.major = cursor_u32(cursor);
		mmap->identity.minor = cursor_u32(cursor);
		mmap->identity.inode = cursor_u64(cursor);
		mmap->identity.generation = cursor_u64(cursor);
	}
}

static void decode_mmap(struct event *event, struct cursor *cursor)
{
	struct mmap_event *mmap = &event->mmap;

	*mmap = (struct mmap_event){.executable = !(event->misc & PERF_RECORD_MISC_MMAP_DATA)};
	event->pid = cursor_u32(cursor);
	cursor_u32(cursor);
	mmap->start = cursor_u64(cursor);
	mmap->length = cursor_u64(cursor);
	mmap->offset = cursor_u64(cursor);
	if (event->type == PERF_RECORD_MMAP2) {
		decode_file(event, cursor);
		mmap->executable = cursor_u32(cursor) & PROT_EXEC;
		cursor_u32(cursor);
	}
	mmap->path.at = (uint16_t)cursor->at;
	cursor_string(cursor);
}

static void decode_deferred(struct event *event, struct cursor *cursor)
{
	event->deferred.cookie = cursor_u64(cursor);
	event->deferred.chain = take_extent(cursor, cursor_u64(cursor), 8);
	if (event->layout->sample_id_all && (event->layout->sample_type & PERF_SAMPLE_TID)) {
		struct cursor trailer = *cursor;

		event->pid = cursor_u32(&trailer);
		event->tid = cursor_u32(&trailer);
	}
}

/* Records other than samples end with some of a sample's fields. */
static void decode_trailer(struct event *event, struct cursor *cursor)
{
	const uint64_t type = event->layout->sample_type;
	const size_t from_end = 8 * (1 + bits_in(type & (SAMPLE_IDS | PERF_SAMPLE_IDENTIFIER)));

	if (event->layout->sample_id_all && (type & PERF_SAMPLE_TIME) &&
	    from_end <= cursor->size - cursor->at)
		event->time = load_u64(cursor->bytes + cursor->size - from_end, cursor->swapped);
}

bool event_decode(struct event *event, const struct event_layout *layout,
		  const unsigned char *record)
{
	*event = (struct event){
		.layout = layout,
		.record = record,
		.type = load_u32(record, layout->swapped),
		.misc = load_u16(record + 4, layout->swapped),
		.size = load_u16(record + 6, layout->swapped),
	};

	struct cursor cursor = {record, 0, event->size, layout->swapped, false};

	cursor_take(&cursor, 1, sizeof(struct perf_event_header));
	switch (event->type) {
	case PERF_RECORD_SAMPLE:
		decode_sample(event, &cursor);
		return !cursor.overrun;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		decode_mmap(event, &cursor);
		break;
	case PERF_RECORD_COMM:
		event->pid = cursor_u32(&cursor);
		break;
	case PERF_RECORD_FORK:
		event->pid = cursor_u32(&cursor);
		event->parent = cursor_u32(&cursor);
		break;
	case RECORD_CALLCHAIN_DEFERRED:
		decode_deferred(event, &cursor);
		break;
	case PERF_RECORD_LOST:
		cursor_u64(&cursor);
		event->lost = cursor_u64(&cursor);
		break;
	default:
		return !cursor.overrun;
	}
	decode_trailer(event, &cursor);
	return !cursor.overrun;
}
