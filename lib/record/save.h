/* From a finished recording to profiles. */
#ifndef RECORD_SAVE_H
#define RECORD_SAVE_H

#include "record/recording.h"

struct destination {
	const char *file;      /* as output_open takes it */
	const char *directory; /* if not NULL, it gets a profile of each target instead */
	bool lines;
};

/* Finds out beforehand what would keep a long recording from being saved. */
bool destination_check(const struct destination *destination, struct error *error);
bool save_profiles(struct recording *recording, const struct destination *destination,
		   struct error *error);

#endif
