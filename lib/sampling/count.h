/* Adding samples, stacks and branches to the counts of modules, and making a profile of those. */
#ifndef SAMPLING_COUNT_H
#define SAMPLING_COUNT_H

#include "sampling/module.h"

/* An address in a process, resolved to a module and a position in its places. */
struct code_address {
	struct module *module;
	uint32_t place; /* NONE if the module has none for it, or nobody asked */
};

/* Whether the address is the last byte of a direct call to a function. */
bool code_address_ends_call(struct code_address code);

void count_cost(struct code_address code, uint64_t weight);
/* Notes that the function there ran, even if it gets no count. */
void count_presence(struct code_address code);
/*
 * One step of a stack; the site is in the call, at its last byte if that is known. For the
 * number of the stack, see sampling/edge-dedup.h.
 */
void count_call(struct code_address site, struct code_address callee, uint64_t weight,
		uint64_t stack);
/*
 * A shortcut for the same, and for count_presence, if the site at this offset of the callee's
 * module is the one that called it last time. It then sets callee to the site.
 */
static inline bool count_usual_call(struct code_address *callee, uint64_t offset, uint64_t weight,
				    uint64_t stack)
{
	struct module *module = callee->module;
	const struct place *place = callee->place == NONE ? NULL : &module->places[callee->place];

	if (!place || place->caller == NONE || module->places[place->caller].offset != offset)
		return false;
	module->sightings++;
	edge_dedup_add(&module->dedup, &module->counts.calls, place->caller_call, weight, stack);
	callee->place = place->caller;
	return true;
}

/* A taken branch, which is a call if it goes to the start of a function. */
void count_branch(struct code_address from, struct code_address to, uint64_t weight);
/* The code that ran from the target of one taken branch to the next taken branch. */
void count_range(struct code_address first, struct code_address last, uint64_t weight);

/* Gives ran=1 to each function that was on a stack. */
void module_mark_seen(const struct module *module, struct profile *profile);
/* That, and address_counts_to_profile with an opened module's counts. */
struct unattributed_counts module_to_profile(const struct module *module, bool lines,
					     struct profile *profile);

#endif
