/* Attaching to processes that are already running: those named, a cgroup's, and their descendants.
 */
#ifndef RECORD_ATTACHMENT_H
#define RECORD_ATTACHMENT_H

#include "record/recording.h"

/* All but the first two members start zeroed. */
struct attachment {
	struct recording *recording;
	const struct recording_plan *plan;
	struct map met; /* the processes that the last search found */
	bool warned;
};

/* Sets the recording's traced and sampled if that worked for any process, and else their causes. */
void attachment_start(struct attachment *attachment);
/* Samples these processes again, with their descendants and the cgroup's. Frees the list. */
void attachment_renew(struct attachment *attachment, struct pid_list processes);
/* Takes in the processes that were put into the cgroup from outside, as a reload's are. */
void attachment_update(struct attachment *attachment);
void attachment_release(struct attachment *attachment);

#endif
