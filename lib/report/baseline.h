/* Comparing the pages that a profile's runs would touch in two links of a program. */
#ifndef REPORT_BASELINE_H
#define REPORT_BASELINE_H

#include "binary/binary.h"
#include "profile/profile.h"
#include "report/table.h"

/*
 * Adds the comparison to a report, and sets *worse. Fails if either binary has too little of the
 * profile. The page size is a power of two.
 */
bool baseline_compare(struct table *table, const struct profile *profile,
		      const struct binary *binary, const struct binary *baseline,
		      uint64_t page_size, bool *worse, struct error *error);

#endif
