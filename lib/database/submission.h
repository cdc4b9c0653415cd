/* One stored submission: a profile, and the metadata.json that overrides its header. */
#ifndef DATABASE_SUBMISSION_H
#define DATABASE_SUBMISSION_H

#include "database/batch-reader.h"

/*
 * Reads an item into an empty profile; false if it has a fault or the system failed. The header
 * gets whatever metadata could be read, even then.
 */
bool submission_read(struct profile *profile, struct batch_reader *reader, const struct item *item);
bool submission_is_named_unresolved(const struct item *item);
/* The error has no place. */
bool submission_check_weight(const struct meta *meta, const struct policy *policy,
			     struct error *error);

#endif
