/* The fields brstack, brstackoff and brstacksym of perf script: FROM/TO/P/-/-/CYCLES ... */
#ifndef IMPORT_PERF_SCRIPT_BRSTACK_H
#define IMPORT_PERF_SCRIPT_BRSTACK_H

#include "import/perf-script/syntax.h"

struct printed_branch {
	struct printed_frame from, to;
};

/* Where a line's branches start; its end if it has none. After a chain they have their own. */
const char *find_branches(struct slice line, bool after_chain);
/* Takes the next branch from the text, newest first. An end that makes no sense is left empty. */
bool take_branch(struct slice *text, struct printed_branch *branch);

#endif
