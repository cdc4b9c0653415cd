/* How threads come under the tracer: by being seized, by a fork or clone, and by an exec. */
#ifndef RECORD_TRACEES_H
#define RECORD_TRACEES_H

#include "record/tasks.h"

/* Traces a process that has yet to exec. Sets errno on failure. */
bool tracees_seize_command(struct tasks *tasks, pid_t command, bool dies_with_tracer);
/*
 * Traces every thread of a running process, as a part of the run of forked_from if that is traced.
 * Sets errno on failure.
 */
bool tracees_attach(struct tasks *tasks, pid_t process, pid_t forked_from);

/* At the parent's event. Returns the new task if its first stop is waiting to be handled. */
struct task *tracees_add_clone(struct tasks *tasks, const struct task *parent, int event);
/* At the task's event. Frees it, and returns the one that stands for the new program. */
struct task *tracees_replace_by_exec(struct tasks *tasks, struct task *task);
/* Gives a process to a task whose parent was killed before it could report it. */
void tracees_adopt(struct tasks *tasks, struct task *task);

#endif
