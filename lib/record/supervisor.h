/*
 * Letting a service outlive its recorder. The process that the user started becomes a supervisor,
 * which holds next to no memory and stands in for the command. Its child does the recording, under
 * the name prof-tracer. Each watches the other: when the supervisor is killed, the recorder takes
 * out its breakpoints and lets go, and when the recorder is killed, the supervisor takes them out.
 */
#ifndef RECORD_SUPERVISOR_H
#define RECORD_SUPERVISOR_H

#include <stdatomic.h>

#include "record/command.h"
#include "record/pid-set.h"
#include "record/plan.h"
#include "record/signal-forwarding.h"

/* In memory that the two share. */
struct supervision {
	pid_t supervisor;
	struct command command; /* waiting for the recorder to start it */
	atomic_bool started;
	atomic_bool over; /* the supervisor asks for the end of the recording */
	/* The supervisor's. The recorder tells it what the command gets, while that is traced. */
	struct forwarding forwarding;
	atomic_bool traces_command;
	struct pid_set traced;
};

/* Whether the plan is for a program that must not depend on the recorder. */
bool supervision_is_needed(const struct recording_plan *plan);
/* Returns in the recorder alone, or with NULL on failure. The supervisor exits when all is over. */
struct supervision *supervision_start(const struct recording_plan *plan, struct error *error);
/* For the recorder: whether the supervisor has died, or has asked it to finish. */
bool supervision_is_over(const struct supervision *supervision);

#endif
