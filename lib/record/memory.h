/*
 * The memory of a traced process. Its mem file is the fast way in, and stays open when the process
 * shuts tracers out. But descriptors run out, and a kernel may refuse to write code through the
 * file: always, or once the thread that it was opened for has ended. ptrace then does the work.
 */
#ifndef RECORD_MEMORY_H
#define RECORD_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct memory {
	int file;     /* or -1 */
	pid_t thread; /* one that is stopped */
};

/* The mem file, or -1. */
int memory_open(pid_t thread);
/* Whether ptrace may still use the memory, given an address that is mapped. */
bool memory_admits_tracer(pid_t thread, uint64_t address);
/* Returns how many bytes it could read. */
size_t memory_read(struct memory memory, uint64_t address, void *bytes, size_t length);
bool memory_write(struct memory memory, uint64_t address, const void *bytes, size_t length);

#endif
