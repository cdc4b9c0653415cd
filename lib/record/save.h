/* From a finished recording to profiles. */
#ifndef RECORD_SAVE_H
#define RECORD_SAVE_H

#include "record/recording.h"

struct destination {
	const char *file;	  /* as output_open takes it */
	const char *directory;	  /* if not NULL, it gets a profile of each target instead */
	const char *recording_id; /* if not NULL, those are pieces: see record/pieces.h */
	bool lines;
};

/* Finds out beforehand what would keep a long recording from being saved. */
bool destination_check(const struct destination *destination, struct error *error);
/* Writes the profile of one target. The name is that of its file, in a directory. */
bool save_profile(struct module *module, const struct destination *destination, const char *name,
		  struct error *error);
bool save_profiles(struct recording *recording, const struct destination *destination,
		   struct error *error);

#endif
