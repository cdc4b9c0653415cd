/*
 * Breakpoints that a program has copied along with its code, as V8 does with its builtins and
 * servers do for huge pages. A copy is known by the bytes around a trap. All its breakpoints
 * are removed at once, because nothing tells the tracer when that memory is put to another use.
 *
 * Each function takes a stopped thread, and may have it make system calls.
 */
#ifndef RECORD_COPIED_CODE_H
#define RECORD_COPIED_CODE_H

#include "record/tasks.h"

/* Whether the trap at the address was a copied breakpoint, and is now gone. */
bool copied_code_clean_at(const struct task *task, struct targets *targets, uint64_t address);
/* The same when it is known whose code is there, and at which of its addresses. */
bool copied_code_clean_known(const struct task *task, struct module *module, uint64_t original,
			     uint64_t address);
/* Searches all executable memory that is not a file's, before the process is left alone. */
void copied_code_clean_all(const struct task *task, struct targets *targets);

#endif
