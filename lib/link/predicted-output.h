/* The functions and calls that a link's output will have, worked out from its inputs. */
#ifndef LINK_PREDICTED_OUTPUT_H
#define LINK_PREDICTED_OUTPUT_H

#include <pthread.h>
#include <semaphore.h>

#include "binary/binary.h"
#include "link/command-line.h"

/* Starts zeroed. */
struct prediction {
	struct binary output;  /* has symbols at made-up addresses, and no file */
	struct names names;    /* of those symbols */
	uint64_t *targets;     /* of all calls, by caller */
	size_t *first_targets; /* for each of the output's functions, and for their end */

	const struct link_line *line;
	const struct string_list *files;
	pthread_t thread;
	sem_t ready; /* posted before the thread frees its tables, which takes a while */
	bool has_thread, pending;
};

/* Works in another thread, unless it has been started. The line and the files must stay as they are
 * until the wait. */
void prediction_start(struct prediction *prediction, const struct link_line *line,
		      const struct string_list *files);
/* NULL if it was not started, or if the inputs do not tell, as under LTO. */
const struct binary *prediction_wait(struct prediction *prediction);
/* Waits first. Leaves it zeroed. */
void prediction_release(struct prediction *prediction);

#endif
