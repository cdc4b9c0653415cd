/* Reading a profile under a database's limits, and stopping soon after it passes one. */
#ifndef DATABASE_LIMITED_READ_H
#define DATABASE_LIMITED_READ_H

#include "database/policy.h"
#include "profile/profile.h"

/*
 * As profile_read_next, for a submission. The exact size in bytes is the caller's to check, once
 * the profile is written.
 */
bool limited_read_submission(struct profile *profile, struct input *input,
			     const struct policy *policy, struct error *error);
/* As profile_read, for a stored consensus. Its size in bytes is the caller's to check. */
bool limited_read_consensus(struct profile *profile, struct input *input,
			    const struct policy *policy, struct error *error);

#endif
