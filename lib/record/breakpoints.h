/*
 * The breakpoints in one address space. Each is removed when it is first hit, so nothing is
 * single-stepped. Which of them are still in memory is not kept, because a fork copies memory
 * at a moment that the tracer cannot know; lifting one twice is harmless.
 *
 * A thread that is given to a function must be stopped, because memory is written through it.
 *
 * Every function has one from the start, and its blocks get theirs when it is entered.
 * Hooks are breakpoints on the few library functions whose system calls the tracer must see.
 */
#ifndef RECORD_BREAKPOINTS_H
#define RECORD_BREAKPOINTS_H

#include "record/image.h"
#include "record/targets.h"

enum hook {
	HOOK_NONE,
	HOOK_CALL,   /* a system call of interest is next */
	HOOK_LOADER, /* libraries are being loaded or unloaded */
};

struct hook_site {
	uint64_t address;
	enum hook kind;
	bool armed;
};

struct breakpoints {
	size_t holders; /* processes: after vfork, two share their memory */
	int memory;	/* the mem file, or -1 */
	struct run *run;
	struct image *images; /* by address */
	struct hook_site *hooks;
	size_t image_count, hook_count, hook_capacity;
	uint64_t vdso;
	bool late;	      /* code may have run before the next scan */
	bool just_execed;     /* nothing has run since the exec */
	bool hooks_needed;    /* a thread has run without stopping for system calls */
	bool withdrawn;	      /* no more will be planted */
	bool removed;	      /* all have been taken out of memory */
	const char *obstacle; /* why breakpoints were withdrawn early; or NULL */
};

struct hit {
	const struct image *image;
	uint64_t address;
	size_t function; /* NONE for a block or a mere hook */
	bool is_block;
	struct hook_site *hook;
	bool fresh; /* this run has not been here before */
};

/* For a process at the start of a run or, if late, in the middle of one. */
struct breakpoints *breakpoints_new(pid_t process, bool late);
/* For a child with a copy of the parent's memory, or, if shared, with the same memory. */
struct breakpoints *breakpoints_fork(struct breakpoints *parent, pid_t child, bool shared);
void breakpoints_drop(struct breakpoints *breakpoints);

/* Follows the mappings of the thread's process, and plants in new ones that are wanted. */
void breakpoints_scan(struct breakpoints *breakpoints, pid_t thread, struct targets *targets);
/* Forgets the images that lay wholly in memory that was just unmapped or replaced. */
void breakpoints_unmap(struct breakpoints *breakpoints, uint64_t start, uint64_t length);
/* False if the recorder lacked the descriptors or memory to find the hooks. */
bool breakpoints_arm_hooks(struct breakpoints *breakpoints, pid_t thread);
/* Whether every system call must be watched: a stripped static program has nothing to hook. */
bool breakpoints_lack_hooks(const struct breakpoints *breakpoints);
/* Restores the code for good. Threads that have already trapped are still recognised. */
void breakpoints_withdraw(struct breakpoints *breakpoints, pid_t thread);

/* The image that holds the address, or NULL. */
const struct image *breakpoints_image_at(const struct breakpoints *breakpoints, uint64_t address);
/* Whether a breakpoint is or was at the address. The hit lasts until the next change. */
bool breakpoints_find(struct breakpoints *breakpoints, uint64_t address, struct hit *hit);
/* Whether a thread that is just past the hit's trap must have run that trap. */
bool breakpoints_must_have_trapped(const struct breakpoints *breakpoints, pid_t thread,
				   const struct hit *hit);
/* Restores the instruction, and notes what ran. The return address is a function's. */
bool breakpoints_lift(struct breakpoints *breakpoints, pid_t thread, const struct hit *hit,
		      uint64_t return_address);
/*
 * Lifts the breakpoints that other processes of the run have hit. Done at a fork, this spares a
 * server's new workers the traps that its earlier ones took.
 */
void breakpoints_catch_up(struct breakpoints *breakpoints, pid_t thread);
/* Notes that the instruction at the address has faulted, so its block ran that far. */
void breakpoints_note_fault(const struct breakpoints *breakpoints, pid_t thread, uint64_t address);

#endif
