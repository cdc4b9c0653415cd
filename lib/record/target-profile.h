/* What breakpoints and samples found of one target, as a profile. */
#ifndef RECORD_TARGET_PROFILE_H
#define RECORD_TARGET_PROFILE_H

#include "record/targets.h"

/* For choosing among targets: CPU time, with entries to break ties. 0 if nothing was found. */
uint64_t target_activity(const struct module *module);
/* Fills an empty profile. Once for each target. */
bool target_to_profile(struct module *module, bool lines, struct profile *profile,
		       struct error *error);

#endif
