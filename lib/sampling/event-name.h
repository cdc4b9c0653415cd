/* perf's many spellings of one event: cycles:u, cpu/cycles/u, cpu_core/cycles:u/ and so on. */
#ifndef SAMPLING_EVENT_NAME_H
#define SAMPLING_EVENT_NAME_H

#include <stdbool.h>

struct event_name {
	/* EVENT or EVENT:MODIFIERS, without the processor's PMU or the terms of how to sample. */
	char *plain;
	/* The PMU, if it is that of one kind of core among several that a machine may have. */
	char *core;
};

struct event_name event_name_parse(const char *spelling);
void event_name_release(struct event_name *name);

/* Whether a plain name is the event's, apart from modifiers, case and perf's aliases. */
bool is_event(const char *plain, const char *event);

#endif
