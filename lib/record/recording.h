/* One recording, from the choice of binaries to the end of the command. */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include "record/perf-events.h"
#include "record/supervisor.h"
#include "record/tracer.h"

/* Starts zeroed but for the first two members. It must not move. */
struct recording {
	struct supervision *supervision; /* or NULL */
	struct pieces *pieces;		 /* NULL unless the plan has an interval */
	struct sampler sampler; /* its modules serve the tracer too, even with sampling off */
	struct targets targets;
	struct tracer tracer;
	struct perf_events perf;
	bool traced, sampled;
	int tracing_cause, sampling_cause; /* the errno of the last failure to start each */
	char *program;			   /* the file that was run; NULL if there are several */
	const char *default_name;	   /* the program, if it is the target by default */
	int status; /* the command's, as waitpid gives it, if it is our child */
};

bool recording_run(struct recording *recording, const struct recording_plan *plan,
		   struct error *error);
/* Marks the coverage that some code may have escaped. Returns a reason for the user, or NULL. */
const char *recording_mark_partial(const struct recording *recording);
void recording_release(struct recording *recording);

#endif
