/* A module's code in the memory of a process, and writing breakpoints into it. */
#ifndef RECORD_IMAGE_H
#define RECORD_IMAGE_H

#include "record/coverage.h"
#include "record/memory.h"

struct image {
	struct module *module;
	struct run_coverage *covered; /* NULL unless its functions have breakpoints */
	uint64_t start, end, bias;
	uint64_t offset, inode; /* of the mapping */
	size_t hits_applied;	/* how many of the run's hits this memory has caught up with */
	bool planted;		/* planting has been tried */
	bool hooks_sought;	/* see record/breakpoints.h */
};

enum patch {
	PATCH_PLANT_NEW, /* memory is known to match the file, which saves reading it */
	PATCH_PLANT,
	PATCH_REMOVE,
};

static inline bool image_holds(const struct image *image, uint64_t address)
{
	return address >= image->start && address < image->end;
}

/* Sets the bias, once the binary is open. False unless this is code for our processor. */
bool image_locate(struct image *image);
/* Whether a trap may replace an instruction. The program's own traps must reach the program. */
bool trap_may_replace(uint64_t address, const unsigned char *instruction);
/* Whether the file itself has a trap at this address of the process. */
bool image_has_own_trap(const struct image *image, uint64_t address);
/* The file's instruction at a link-time address; NULL if it is unmapped or may not be replaced. */
const unsigned char *image_instruction(const struct image *image, uint64_t address);
/* Plants or removes a breakpoint at each link-time address that may have one. They must ascend. */
bool image_patch(const struct image *image, struct memory memory, const uint64_t *addresses,
		 size_t count, enum patch patch);
/* These three take an address of the process. */
bool image_restore(const struct image *image, struct memory memory, uint64_t address);
bool trap_plant(struct memory memory, uint64_t address);
bool trap_is_at(struct memory memory, uint64_t address);

#endif
