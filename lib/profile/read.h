/* Reading the common format: LLVM's sample profile text, and our comments in it. */
#ifndef PROFILE_READ_H
#define PROFILE_READ_H

#include "base/input.h"
#include "profile/profile.h"

/* check is called after each line. To stop, it fails; the reader adds the file and line. */
struct profile_watcher {
	bool (*check)(void *context, const struct profile *profile, struct error *error);
	void *context;
};

/* Reads the next profile of a stream into an empty one. Afterwards see profile_follows. */
bool profile_read_next(struct profile *profile, struct input *input, struct error *error);
/* The same, with a watcher or NULL. */
bool profile_read_watched(struct profile *profile, struct input *input,
			  const struct profile_watcher *watcher, struct error *error);
/* Whether the stream has another profile. Call input_ok when it has not. */
bool profile_follows(struct input *input);
/* Fails if the stream has another profile, or if reading failed. */
bool profile_expect_end(struct input *input, struct error *error);

/* Reads an input, or a file, that holds exactly one profile. */
bool profile_read(struct profile *profile, struct input *input, struct error *error);
bool profile_load(struct profile *profile, const char *path, struct error *error);

#endif
