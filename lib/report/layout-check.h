/* Checking a linked binary's layout against a profile. */
#ifndef REPORT_LAYOUT_CHECK_H
#define REPORT_LAYOUT_CHECK_H

#include "report/diagnosis.h"
#include "report/pages.h"
#include "report/table.h"

/* Its members point at one another, so it must not be copied or moved. */
struct layout_check {
	const struct profile *profile;
	const struct binary *binary;
	bool *runtime;
	struct placement own, matched;
	struct placement loose;		  /* by REFERENCE_ANY_RELEASE, if those two fail */
	const struct placement *followed; /* whichever of the three fits the binary best */
	const struct cause *cause;	  /* NULL if it is ordered */
	struct pages pages;
};

/* The binary has at least one function. The threshold is a percentage. */
void layout_check_init(struct layout_check *check, const struct profile *profile,
		       const struct binary *binary, unsigned threshold, uint64_t page_size);
void layout_check_release(struct layout_check *check);

void layout_check_report(struct table *table, const struct layout_check *check);
/* The page map, to a path as output_open takes it. */
bool layout_check_save_map(const struct layout_check *check, const char *path, struct error *error);

#endif
