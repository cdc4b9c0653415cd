/* The "key: value" lines that open and close each part of a callgrind file. */
#ifndef IMPORT_CALLGRIND_HEADER_H
#define IMPORT_CALLGRIND_HEADER_H

#include "base/input.h"
#include "base/pair-map.h"
#include "import/callgrind/events.h"

enum {
	MOST_POSITIONS = 3 /* instr, bb and line */
};

struct header {
	const struct input *input;
	struct error *error;
	struct events events;
	size_t position_count;
	bool has_addresses; /* as the first position */
	bool from_valgrind;

	/* For checking that the file is complete, and that it covers the whole run. */
	uint64_t part_cost; /* the reader adds to it */
	bool part_open, terminated, one_thread;
	struct map parts;
	uint64_t last_part;
};

/* event may be NULL. */
void header_init(struct header *header, const char *event, const struct input *input,
		 struct error *error);
void header_release(struct header *header);

/* Takes the key and the value of the input's current line. Unknown keys are ignored. */
bool header_read(struct header *header, const char *key, const char *text);
/* Fails unless cost lines can be read now. */
bool header_ready(struct header *header);
/* Fails if valgrind's current part lacks its end. */
bool header_check_closed(const struct header *header);
/* Whether the file has every part and thread of a run that ended. */
bool header_covers_run(const struct header *header);

#endif
