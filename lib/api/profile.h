/* The public profile. Each has a name table of its own, so that no two objects share anything. */
#ifndef API_PROFILE_H
#define API_PROFILE_H

#include "api/context.h"
#include "profile/graph.h"

struct profiledb_profile {
	struct profiledb_context *context;
	char *source; /* for messages; NULL unless it was read */
	struct names names;
	struct profile profile;
	struct graph graph; /* for walks */
	bool graph_is_current;
};

struct profiledb_profile *api_profile_new(struct profiledb_context *context);
/* Hands a finished profile over, and leaves NULL where it was. */
struct profiledb_profile *api_profile_detach(struct profiledb_profile **owner);

static inline const char *api_profile_source(const struct profiledb_profile *profile)
{
	return profile->source ? profile->source : "the profile";
}

/* Replaces a profile's contents, keeping its name table. The copy cannot be searched. */
void api_profile_copy(struct profile *copy, const struct profiledb_profile *original);

#endif
