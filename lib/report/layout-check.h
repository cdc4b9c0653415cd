/* Did the ordering work? A binary's layout, held against a profile. */
#ifndef REPORT_LAYOUT_CHECK_H
#define REPORT_LAYOUT_CHECK_H

#include "report/diagnosis.h"
#include "report/pages.h"
#include "report/table.h"

/* Its members point at one another, so it stays where it was made. */
struct verdict {
	const struct profile *profile;
	const struct binary *binary;
	bool *runtime;
	struct placement own, matched;
	struct placement loose; /* by STANDARD_ANY_RELEASE, if it follows neither of those */
	const struct placement *followed; /* the one of these that the binary is closer to */
	const struct cause *cause;	  /* NULL if it is ordered */
	struct pages pages;
};

/* The binary has at least one function. The threshold is a percentage. */
void verdict_init(struct verdict *verdict, const struct profile *profile,
		  const struct binary *binary, unsigned threshold, uint64_t page_size);
void verdict_release(struct verdict *verdict);

void report_verdict(struct sheet *sheet, const struct verdict *verdict);
/* The page map, to a path as output_open takes it. */
bool verdict_save_map(const struct verdict *verdict, const char *path, struct error *error);

#endif
