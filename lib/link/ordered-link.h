/* Linking in the order of a profile, matched to the inputs or else to a first link. */
#ifndef LINK_ORDERED_LINK_H
#define LINK_ORDERED_LINK_H

#include "database/lookup.h"
#include "link/command-line.h"
#include "link/input-sections.h"
#include "link/linker-options.h"
#include "link/linker-process.h"
#include "link/order-check.h"

enum matched_to {
	MATCHED_TO_NOTHING,
	MATCHED_TO_INPUTS,
	MATCHED_TO_FIRST_LINK,
};

/* One link. The members after the settings start zeroed. */
struct link {
	const char *log; /* the file of PROFILEDB_LOG; or NULL */
	struct settings settings;
	struct link_line line;
	struct choice choice;
	struct linker_process process;
	struct string_list files; /* that the link reads */
	struct input_sections objects;
	struct order_check check;
	size_t excluded; /* functions that were left out of the order, as parts of code ranges */
	enum matched_to matched;
	bool verified; /* there was a result with symbols to look at */
	bool stale;    /* after a failure: the profile is not one of this binary */
	bool refused;  /* after a failure: the linker failed, perhaps through no fault of ours */
};

/*
 * Links by the chosen profile, leaving the linker's messages held in link->process. After a
 * failure the output is not to be used.
 */
bool ordered_link_run(struct link *link, struct error *error);

#endif
