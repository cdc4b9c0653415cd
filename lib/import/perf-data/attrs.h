/* The events of a perf.data recording, and which of them each record belongs to. */
#ifndef IMPORT_PERF_DATA_ATTRS_H
#define IMPORT_PERF_DATA_ATTRS_H

#include "base/pair-map.h"
#include "sampling/cursor.h"

struct attr {
	struct event_layout layout;
	char *name;
	uint32_t event; /* its number in the choice; NONE until its first sample */
};

/* Starts zeroed. An attr never moves. */
struct attrs {
	struct attr *list; /* with room for LIMIT_EVENTS */
	size_t count;
	struct map by_id;
};

/* Reads a perf_event_attr, and passes over it. False if it is malformed, or one too many. */
bool attrs_add(struct attrs *attrs, struct cursor *cursor);
/* Gives the ids in the rest of the cursor to the attr last added. */
void attrs_add_ids(struct attrs *attrs, struct cursor *cursor);
void attr_rename(struct attr *attr, const char *name);

/* NULL if no attr has this id. */
struct attr *attrs_find(const struct attrs *attrs, uint64_t id);
/* The attr of one of the kernel's records, or NULL. */
struct attr *attrs_of_record(const struct attrs *attrs, const unsigned char *record);
void attrs_release(struct attrs *attrs);

#endif
