/* A file's code in the memory of a process. */
#ifndef RECORD_IMAGE_H
#define RECORD_IMAGE_H

#include "record/memory.h"
#include "record/run.h"

struct image {
	struct target *target;
	struct run_coverage *covered; /* NULL unless its functions have breakpoints */
	uint64_t start, end, bias;
	uint64_t offset, inode; /* of the mapping */
	bool planted;		/* or that was tried */
	bool alerts;		/* it has been searched for functions that get one */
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
/* Given its first instruction. */
bool function_takes_breakpoint(const struct symbol *function, const unsigned char *entry);
/* Whether the file itself has a trap there. */
bool image_has_own_trap(const struct image *image, uint64_t address);
/* The function's first instruction in the file; NULL if no breakpoint may replace it. */
const unsigned char *image_entry(const struct image *image, const struct symbol *function);
/* Of every function that has such an entry. */
bool image_patch(const struct image *image, struct memory memory, enum patch patch);
bool image_restore(const struct image *image, struct memory memory, uint64_t address);
bool trap_plant(struct memory memory, uint64_t address);

#endif
