/* The records that the kernel's perf events write, as perf_event_open(2) describes them. */
#ifndef SAMPLING_EVENT_H
#define SAMPLING_EVENT_H

#include <linux/perf_event.h>

#include "base/byte-order.h"

/* Newer than the oldest kernel headers that we build with. In a chain, a cookie follows this. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
enum {
	RECORD_CALLCHAIN_DEFERRED = 22
};

/* The part of a perf_event_attr that shapes its records. */
struct event_layout {
	uint64_t sample_type, read_format, branch_type, register_mask;
	uint64_t period; /* of a sample that states none */
	bool sample_id_all;
	bool swapped; /* the records are in the other byte order */
};

/* Items of one size within a record. */
struct extent {
	uint16_t at, count;
};

enum {
	BRANCH_BYTES = 24, /* from, to and flags */
	BUILD_ID_BYTES = 20
};

struct sample {
	uint64_t ip, period;
	struct extent counters; /* of PERF_SAMPLE_READ; see event_counter */
	struct extent chain, branches, registers;
	struct extent stack; /* the bytes that were really copied */
};

/* What tells a file from its successor at the same path. All 0 if unknown. */
struct file_identity {
	uint32_t major, minor;
	uint64_t inode, generation;
};

struct mmap_event {
	uint64_t start, length, offset;
	struct file_identity identity;
	struct extent build_id, path; /* the path is NUL-terminated */
	bool executable;
};

struct deferred_event {
	uint64_t cookie;
	struct extent chain; /* in user space, without a marker */
};

struct event {
	const struct event_layout *layout;
	const unsigned char *record; /* borrowed */
	uint32_t type;		     /* PERF_RECORD_... */
	uint16_t misc, size;
	uint32_t pid, tid; /* the tid of samples and deferred chains alone */
	uint64_t time;	   /* 0 if it has none */
	union {
		struct sample sample;
		struct mmap_event mmap; /* MMAP and MMAP2 */
		uint32_t parent;	/* FORK: the parent's pid */
		struct deferred_event deferred;
		uint64_t lost; /* LOST */
	};
};

/* The attr is in this machine's byte order. */
struct event_layout event_layout_of(const struct perf_event_attr *attr);

/*
 * The record is whole, as long as its header says, and need not be aligned. False if its
 * contents do not fit into it. Of other types than those above, only the header is decoded.
 */
bool event_decode(struct event *event, const struct event_layout *layout,
		  const unsigned char *record);

/* A counter's running total, and its id: 0 unless the layout has PERF_FORMAT_ID. */
uint64_t event_counter(const struct event *event, size_t index, uint64_t *id);

/* The 64-bit word with this index, counted from the start of the extent. */
static inline uint64_t event_word(const struct event *event, struct extent extent, size_t index)
{
	return load_u64(event->record + extent.at + 8 * index, event->layout->swapped);
}

#endif
