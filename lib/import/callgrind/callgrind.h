/* Output of valgrind's callgrind, and of the other profilers that write its format. */
#ifndef IMPORT_CALLGRIND_CALLGRIND_H
#define IMPORT_CALLGRIND_CALLGRIND_H

#include "base/input.h"
#include "import/common/address-counts.h"
#include "import/common/name-counts.h"

/* What --dump-instr=yes adds for one module. */
struct callgrind_addresses {
	struct address_counts counts;
	struct map entries; /* target, 0: the calls from other modules */
	struct map sites;   /* site, 0: the calls to any module */
	struct map targets; /* target, the position in counts of the function there */
};

/* Starts zeroed but for the first four members. */
struct callgrind {
	const char *wanted_event; /* NULL for the first */
	bool wants_addresses;	  /* reading clears it unless every cost has one */
	bool no_lines, wants_counts;

	char *input, *event;
	bool complete;
	bool edges_are_costs; /* the writer counted no calls */
	struct name_counts counts;
	struct callgrind_addresses *addresses; /* by module */
	size_t address_count, address_capacity;
};

/* Fills in the rest of run, and calls name_counts_close. */
bool callgrind_read(struct callgrind *run, struct input *input, struct error *error);
void callgrind_release(struct callgrind *run);

/* One module's profile. binary is the argument of --binary, or NULL. */
bool callgrind_to_profile(struct callgrind *run, const char *binary, struct profile *profile,
			  struct error *error);
/* Saves a profile for each module, with the help of its file where that is still there. */
bool callgrind_save_all(struct callgrind *run, const char *directory, struct error *error);

#endif
