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

struct printed_branch {
	struct printed_frame from, to;
};

/* The slice lies in a NUL-terminated line. */
bool parse_frame(struct slice text, struct printed_frame *frame);
void parse_head(struct slice text, struct printed_head *head);

/* Whether the frame is no address, but the cookie of a deferred call chain. */
bool is_cookie(const struct printed_frame *frame);
/* ... DEFERRED CALLCHAIN [cookie: HEX], which the frames follow. */
bool parse_deferred_head(struct slice text, uint64_t *cookie);

/* Where a line's branches start; its end if it has none. After a chain they have their own. */
const char *find_branches(struct slice line, bool after_chain);
/*
 * Takes the next branch, newest first, of the field brstack, brstackoff or brstacksym:
 * FROM/TO/P/-/-/CYCLES. An end that makes no sense is left empty.
 */
bool take_branch(struct slice *text, struct printed_branch *branch);

#endif
