/*
 * The lines of perf script. Every field is optional, and names can hold any character, so
 * nothing here counts words: fields are known by their shape and by the width of their column.
 */
#ifndef IMPORT_PERF_SCRIPT_SYNTAX_H
#define IMPORT_PERF_SCRIPT_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_OFFSET UINT32_MAX

/* Part of a line. */
struct slice {
	const char *start, *end;
};

static inline size_t slice_length(struct slice slice)
{
	return (size_t)(slice.end - slice.start);
}

/* ADDRESS SYMBOL+0xOFFSET (MODULE), or some of that. What is absent or unknown is empty. */
struct printed_frame {
	uint64_t address;
	uint32_t offset;
	struct slice symbol, module;
	bool has_address, inlined;
};

/* COMM PID/TID [CPU] TIME: PERIOD EVENT: FRAME, or some of that. */
struct printed_head {
	uint64_t period; /* 1 if absent */
	uint32_t pid;	 /* or the tid; 0 if absent */
	struct slice event;
	bool has_time, has_frame;
	struct printed_frame frame;
};

/* PERF_RECORD_MMAP2 PID/TID: [0xSTART(0xLENGTH) @ OFFSET <BUILD-ID>]: r-xp PATH */
struct printed_mapping {
	uint32_t pid;
	uint64_t start, length, offset;
	struct slice build_id;
	const char *path;
};

/* The slice lies in a NUL-terminated line. */
bool parse_frame(struct slice text, struct printed_frame *frame);
void parse_head(struct slice text, struct printed_head *head);
/* The text follows PERF_RECORD_. False unless it is an executable mapping of a process. */
bool parse_mapping(const char *text, struct printed_mapping *mapping);

/* Whether the frame is no address, but the cookie of a deferred call chain. */
bool is_cookie(const struct printed_frame *frame);
/* ... DEFERRED CALLCHAIN [cookie: HEX], which the frames follow. */
bool parse_deferred_head(struct slice text, uint64_t *cookie);

/* Cuts +0xOFFSET from the frame's symbol, and empties a symbol that names no function. */
void split_offset(struct printed_frame *frame);
/* The parenthesis that closes the one at the start, or NULL. */
const char *closing_parenthesis(struct slice text);

#endif
