/*
 * Taking the breakpoints out of processes whose tracer has died. All that it knew has died with
 * it, so a breakpoint is any trap in a private page of code where the file has no trap.
 */
#ifndef RECORD_RESCUE_H
#define RECORD_RESCUE_H

#include "record/pid-set.h"

/* Treats the processes, and the children that they have forked since. Returns when it is done. */
void rescue_processes(const struct pid_set *traced);

#endif
