/* Finding the programs and libraries of a command, behind any shell, driver or dlopen. */
#ifndef BENCH_MAPPED_FILES_H
#define BENCH_MAPPED_FILES_H

#include "bench/run.h"

/* Runs it once under ptrace, and adds each file whose code a process had mapped when it ended. */
bool find_mapped_files(const struct invocation *invocation, struct string_list *files,
		       struct error *error);

#endif
