/*
 * Keeping SIGTRAP as the program set it. When a thread hits a breakpoint with the signal blocked
 * or ignored, the kernel unblocks it and resets its action before the tracer hears anything. So
 * the tracer remembers both, and puts them back.
 *
 * Each function takes a stopped thread. Those that return a signal mean it for the resumption.
 */
#ifndef RECORD_SIGTRAP_H
#define RECORD_SIGTRAP_H

#include <signal.h>

#include "record/tasks.h"

/* Remembers the thread's signal mask. Call it at any stop but a trap's. */
void sigtrap_note_mask(struct task *task);
/* Remembers SIGTRAP's action. Call it after an exec, or at the first stop after attaching. */
void sigtrap_note_action(struct task *task);

/* Whether a breakpoint could reset the action, and some thread be unable to set it again. */
bool sigtrap_is_at_risk(const struct process *process, const struct kernel_action *action);
/* Whether the signal has been raised, and is yet to be reported. */
bool sigtrap_is_queued(const struct task *task);

/* Whether the thread had the signal blocked, just before the SIGTRAP that it stopped for. */
bool sigtrap_was_blocked(struct task *task);
/*
 * Restores the mask and the action after a breakpoint; false if the action is lost. The signal is
 * SIGTRAP if the program's own came in place of the trap's, and becomes 0 if it is queued again.
 */
bool sigtrap_undo(struct task *task, bool blocked, int *signal);
/* Prepares for a SIGTRAP of the program's own, and returns the signal to resume with. */
int sigtrap_deliver(struct task *task, const siginfo_t *info);

#endif
