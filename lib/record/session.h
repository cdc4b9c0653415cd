/* The loop that serves the tracer, the samples and the clock, for as long as a recording lasts. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "record/attachment.h"
#include "record/sampling-windows.h"

struct session {
	struct recording *recording;
	const struct recording_plan *plan;
	struct forwarding forwarding; /* its command is 0 unless that is our child, and runs */
	struct attachment attachment;
	struct sampling_windows windows;
	uint64_t start, deadline, next_piece; /* in milliseconds */
	bool recording_over;
	void *reserve; /* enough to remove the breakpoints with; NULL once memory has run out */
};

void session_init(struct session *session, struct recording *recording,
		  const struct recording_plan *plan);
/* Returns when nothing is traced any more and, if the command is our child, it has ended. */
void session_run(struct session *session);
void session_release(struct session *session);

#endif
