/*
 * Signals sent to us while a recording lasts, and a clock that interrupts every wait.
 *
 * The command shares our process group, so it gets its own copy of what a terminal sends. A
 * signal from kill may have gone to the group or to us alone. It is passed on after a moment,
 * unless the command was seen to get the same.
 */
#ifndef RECORD_SIGNAL_FORWARDING_H
#define RECORD_SIGNAL_FORWARDING_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	TICKS_PER_SECOND = 50
};

enum clock_event {
	CLOCK_SILENT,
	CLOCK_WAKEUP, /* between two ticks */
	CLOCK_TICK,
};

/* Starts zeroed. Only one can be in use. */
struct forwarding {
	pid_t command; /* 0 if we are attached to a process, which gets no signals from us */
	uint64_t ticks, wakeups;
	unsigned wakeups_per_tick;
	/* By signal: the tick to pass it on at, and until which the command has its own; or 0. */
	uint64_t pass_at[NSIG], seen_until[NSIG];
	bool interrupted;
	int command_stop; /* the signal that has stopped the command, or 0 */
	bool stopped_from_outside;
	int stop_signal; /* sent to us, and put off until the command stops */
};

void forwarding_start(struct forwarding *forwarding, pid_t command);
/* Makes the clock interrupt waits at least this often. */
void forwarding_set_pace(struct forwarding *forwarding, unsigned wakeups_per_second);
/* Takes what waitpid said of a thread of the command. */
void forwarding_observe(struct forwarding *forwarding, pid_t thread, int status, bool traced);
/* Deals with the signals that have come, if the clock has ticked. */
enum clock_event forwarding_tick(struct forwarding *forwarding);
/* Stops the clock. Signals are blocked from now on, so that the profile gets written. */
void forwarding_stop(void);

#endif
