/* Running a command once, and measuring what it used. */
#ifndef BENCH_RUN_H
#define BENCH_RUN_H

#include "base/diag.h"
#include "base/string-list.h"

enum quantity {
	QUANTITY_PEAK_RSS, /* bytes */
	QUANTITY_FAULTS,
	QUANTITY_CPU_TIME, /* seconds, as is the next */
	QUANTITY_WALL_TIME,
	QUANTITIES
};

struct invocation {
	const char *name; /* for messages */
	struct string_list words;
	bool shows_errors;
};

/* Whether the text is more than a program and plain arguments. */
bool text_needs_shell(const char *text);
/* Sets the words, which the caller releases. */
void invocation_parse(struct invocation *invocation, const char *text, bool through_shell);
/* In a child process: becomes the command, with no input and its output discarded. */
_Noreturn void invocation_exec(const struct invocation *invocation);
/* Fails unless the status, from waitpid, is that of success. */
bool invocation_check(const struct invocation *invocation, int status, struct error *error);
/* The values include those descendants that the command waited for. */
bool invocation_run(const struct invocation *invocation, double values[QUANTITIES],
		    struct error *error);

#endif
