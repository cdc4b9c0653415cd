/*
 * What every public function does on its way in and out. In between, warnings go to the context's
 * callback, and a lack of memory jumps back to API_ENTER. What a call allocates should therefore
 * belong to an object at once, so that freeing the object recovers it.
 */
#ifndef API_CONTEXT_H
#define API_CONTEXT_H

#include <setjmp.h>

#include "api/profiledb.h"
#include "base/buffer.h"
#include "base/output.h"

struct profiledb_context {
	struct profiledb_context_opts opts;
	struct diag_handler handler, *outer_handler;
	jmp_buf no_memory;
	bool exhausted;
	struct error error;    /* of the call in progress */
	struct buffer message; /* of the last call */
	struct output output;  /* that the call in progress writes */
	struct buffer written; /* by that output, if it goes to memory */
};

#define API_ENTER(context)                                                                         \
	do {                                                                                       \
		if (!api_enter(context))                                                           \
			return PROFILEDB_NO_MEMORY;                                                \
		if (setjmp((context)->no_memory))                                                  \
			return api_abandon(context);                                               \
	} while (0)

bool api_enter(struct profiledb_context *context);
int api_abandon(struct profiledb_context *context);
/* Returns the status of the context's error. */
int api_leave(struct profiledb_context *context);
/* The same, but an error gets this status. */
int api_leave_as(struct profiledb_context *context, enum profiledb_status status);
/* Leaves with a new error. */
int api_fail(struct profiledb_context *context, enum profiledb_status status, const char *format,
	     ...) PRINTF_LIKE(3, 4);

/* No public struct may end in padding, which a later release would take for a member. */

/* Copies a caller's struct, which may be NULL or of another release, into a zeroed one of ours. */
bool api_import(void *ours, size_t size, const void *theirs, struct error *error);
/* Fills as much of a caller's struct as it has, with zeros where it has more than ours. */
bool api_export(void *theirs, const void *ours, size_t size, struct error *error);

#endif
