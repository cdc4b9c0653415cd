/*
 * Writing a recording in pieces while it goes on. A piece has the counts that are new since the one
 * before, and the coverage of the whole recording so far.
 *
 * A child of the recorder writes them. So no thread waits at a breakpoint meanwhile, the memory
 * that source lines take is given back, and the child can end its own copy of each run.
 */
#ifndef RECORD_PIECES_H
#define RECORD_PIECES_H

#include "record/save.h"

struct pieces {
	struct destination *destination;
	char recording_id[2 * sizeof(uint64_t) + 1];
	pid_t writer; /* or 0 */
	bool failed;
};

/* Gives the destination its recording_id. The pieces must not move. */
bool pieces_init(struct pieces *pieces, struct destination *destination, struct error *error);
/* Has what is new written, if anything is. False if that must wait, as for an earlier writer. */
bool pieces_start_writing(struct pieces *pieces, struct recording *recording);
/* Takes what waitpid said. False if it is not about the writer. */
bool pieces_take_status(struct pieces *pieces, pid_t child, int status);
/* Waits for the writer, and numbers the last pieces, which are for save_profiles to write. */
void pieces_finish(struct pieces *pieces, const struct recording *recording);

#endif
