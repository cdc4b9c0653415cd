/*
 * Choosing one event of a recording while it streams by, since counts of different things
 * cannot be added. Of the events with samples, a clock or cycles wins, and then the first by name.
 */
#ifndef SAMPLING_EVENT_CHOICE_H
#define SAMPLING_EVENT_CHOICE_H

#include "base/diag.h"
#include "base/names.h"
#include "sampling/event-name.h"

enum {
	LIMIT_EVENTS = 4096
};

/* Starts zeroed. */
struct event_choice {
	const char *wanted; /* the argument of --event, or NULL */
	struct event_name wanted_name;
	struct names events; /* as they are spelled */
	struct spelled_event *spelled;
	size_t capacity;
	bool made;
	name_id chosen;
};

enum sample_action {
	SAMPLE_SKIP,
	SAMPLE_TAKE,
	SAMPLE_RESTART, /* take it, and forget the samples taken so far */
};

/* Takes the argument of --event, or NULL, before any event is added. */
void event_choice_want(struct event_choice *choice, const char *wanted);
/* Numbers an event by its name, which may be empty. NONE past the limit. */
name_id event_choice_add(struct event_choice *choice, const char *name, size_t length);
/* What to do with a sample of the event. Call it once for each sample. */
enum sample_action event_choice_action(struct event_choice *choice, name_id event);
/* Names the events that were skipped, or fails if none was taken. Needs a sample. */
bool event_choice_finish(const struct event_choice *choice, const char *input, struct error *error);
/* The chosen event's plain name; "samples" if it has none. */
const char *event_choice_name(const struct event_choice *choice);
void event_choice_release(struct event_choice *choice);

#endif
