/*
 * The "key: value" lines that open and close each part of a callgrind file, and what they say
 * of its cost lines.
 */
#ifndef IMPORT_CALLGRIND_HEADER_H
#define IMPORT_CALLGRIND_HEADER_H

#include "base/input.h"
#include "base/pair-map.h"

enum {
	MOST_POSITIONS = 3 /* instr, bb and line */
};

/* Starts zeroed, but for the input, the error, any wanted event and a position_count of 1. */
struct header {
	struct input *input;
	struct error *error;
	char *event;	     /* the one that is counted; by default the first */
	char *columns;	     /* the text of the last events line */
	char *formula;	     /* of the event, if an event line derives it from others */
	uint64_t *factors;   /* by column, up to the last that counts */
	size_t factor_count; /* 0 until the factors are worked out */
	size_t position_count;
	bool has_addresses; /* as the first position */
	bool from_valgrind;

	/* For checking that the file is complete, and that it covers the whole run. */
	uint64_t part_cost; /* the reader adds to it */
	bool part_open, terminated, one_thread;
	struct map parts;
	uint64_t last_part;
};

/* Fails, naming the input's current line. */
#define header_fail(header, ...) input_fail((header)->input, (header)->error, __VA_ARGS__)

/* Takes the key and the value of the input's current line. Unknown keys are ignored. */
bool header_read(struct header *header, const char *key, const char *text);
/* Fails unless cost lines can be read now. */
bool header_ready(struct header *header);
/* The event's count in a line's columns. False if they are not counts. */
bool header_count(const struct header *header, const char *text, uint64_t *count);
/* Fails if valgrind's current part lacks its end. */
bool header_check_closed(const struct header *header);
/* Whether the file has every part and thread of a run that ended. */
bool header_covers_run(const struct header *header);
void header_release(struct header *header);

/* A decimal or 0x number, as scan_decimal reads. */
bool callgrind_scan_number(const char **cursor, uint64_t *value);

#endif
