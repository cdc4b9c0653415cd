/* The columns of callgrind's cost lines, and the one event that is read from them. */
#ifndef IMPORT_CALLGRIND_EVENTS_H
#define IMPORT_CALLGRIND_EVENTS_H

#include <stddef.h>
#include <stdint.h>

#include "base/diag.h"

/* Starts zeroed. */
struct events {
	char *chosen;
	char *columns;	   /* the text of the last events line */
	char *formula;	   /* of the chosen event, if an event line derives it from others */
	uint64_t *factors; /* by column, up to the last that counts */
	size_t factor_count;
	bool resolved;
};

/* These take the text after "events:" and "event:". Unless one is chosen, the first is. */
void events_set_columns(struct events *events, const char *text);
void events_define(struct events *events, const char *text);

/* Works out the factors. False if the columns cannot give the chosen event. */
bool events_resolve(struct events *events);
/* The chosen event's count in a line's columns. False if they are not counts. */
bool events_count(const struct events *events, const char *text, uint64_t *count);
void events_release(struct events *events);

/* A decimal or 0x number, as scan_decimal reads. */
bool callgrind_scan_number(const char **cursor, uint64_t *value);

#endif
