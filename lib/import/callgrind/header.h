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
	struct events events;
	size_t position_count;
	bool has_addresses; /* as the first position */
	bool from_valgrind;

	/* What shows whether the whole of a run is here. */
	uint64_t part_cost; /* the reader adds to it */
	bool part_open, terminated, one_thread;
	struct map parts;
	uint64_t last_part;
};

/* event may be NULL. */
void header_init(struct header *header, const char *event);
void header_release(struct header *header);

/* Takes the input's current line, whose key has that length. Unknown keys are ignored. */
bool header_read(struct header *header, const char *line, size_t key_length,
		 const struct input *input, struct error *error);
/* Fails unless cost lines can be read now. */
bool header_ready(struct header *header, const struct input *input, struct error *error);
/* Fails if valgrind's current part lacks its end. */
bool header_check_closed(const struct header *header, const struct input *input,
			 struct error *error);
/* Whether it saw every part and thread of a run that ended. */
bool header_covers_run(const struct header *header);

#endif
