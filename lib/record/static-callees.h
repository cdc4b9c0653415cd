/* The static callees of the functions that ran, found while the tracer has nothing else to do. */
#ifndef RECORD_STATIC_CALLEES_H
#define RECORD_STATIC_CALLEES_H

#include "binary/calls/calls.h"

/* Starts zeroed. */
struct static_callees {
	struct map sites; /* from the addresses of a caller and a callee to the first call */
	struct calls calls;
	bool *requested; /* for each function */
	uint32_t *waiting;
	size_t waiting_count, waiting_capacity;
};

void static_callees_request(struct static_callees *callees, const struct binary *binary,
			    size_t function);
/* Reads at most so many of the functions that were asked for, and returns how many it did. */
size_t static_callees_find(struct static_callees *callees, size_t most);
void static_callees_release(struct static_callees *callees);

#endif
