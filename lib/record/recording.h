/* One recording, from the choice of binaries to the end of the command. */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include "record/perf-events.h"
#include "record/tracer.h"

struct recording_plan {
	char *const *command; /* NULL to attach to the process */
	pid_t process;
	const char *const *binaries;
	size_t binary_count;
	bool every_module; /* when no binary is named */
	bool breakpoints, samples;
	bool divert_output;
	bool unresolved; /* no symbols are sought, and the profiles have addresses */
	bool counts;	 /* lines are to hold how often they ran */
	enum block_mode blocks;
	uint64_t frequency;
	uint64_t milliseconds; /* 0 for no limit */
};

/* Starts zeroed. It must not move. */
struct recording {
	struct sampler sampler; /* its modules serve the tracer too, even with sampling off */
	struct targets targets;
	struct tracer tracer;
	struct perf_events perf;
	bool traced, sampled;
	char *program;		  /* the file that was run */
	const char *default_name; /* the program, if it is the target by default */
	int status;		  /* the command's, as waitpid gives it */
};

bool recording_run(struct recording *recording, const struct recording_plan *plan,
		   struct error *error);
void recording_release(struct recording *recording);

#endif
