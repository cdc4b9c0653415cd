/* The executable mappings of each process, through mmap, fork and exec. */
#ifndef SAMPLING_ADDRESS_SPACE_H
#define SAMPLING_ADDRESS_SPACE_H

#include "base/pair-map.h"

enum {
	/* Past these, a mapping is ignored. A JIT compiler can get there, so that is no error. */
	LIMIT_MAPPINGS = 8192, /* in one process */
	LIMIT_ALL_MAPPINGS = 4 << 20,
};

struct mapping {
	uint64_t start, end, offset;
	struct module *module;
};

/* The mappings of a process. A forked child shares its parent's until either changes them. */
struct space {
	struct mapping *mappings; /* by address, and disjoint */
	size_t count, capacity, users;
	const struct module *program; /* the module of the first mapping */
};

/* Starts zeroed. */
struct spaces {
	struct map by_pid; /* the position in processes, plus 1 */
	struct space **processes;
	size_t capacity;
	size_t mapping_count;
	uint64_t ignored;
};

/* The new mapping replaces whatever it overlaps. */
void spaces_map(struct spaces *spaces, uint32_t pid, struct mapping mapping);
void spaces_fork(struct spaces *spaces, uint32_t parent, uint32_t child);
void spaces_exec(struct spaces *spaces, uint32_t pid);
/* Forgets the processes that have no mappings, as after spaces_exec. */
void spaces_compact(struct spaces *spaces);
void spaces_release(struct spaces *spaces);

/* NULL for a process without mappings. It lasts until the next change. */
const struct space *spaces_find(const struct spaces *spaces, uint32_t pid);
/* The mapping that holds the address, or NULL. The space may be NULL. */
const struct mapping *space_find(const struct space *space, uint64_t address);
/* The same, or else the next one above the address. */
const struct mapping *space_find_from(const struct space *space, uint64_t address);

#endif
