/* A file's code in the memory of a process. memory is that process's mem file. */
#ifndef RECORD_IMAGE_H
#define RECORD_IMAGE_H

#include "record/run.h"

struct image {
	struct target *target;
	struct visit *visit; /* NULL unless its functions have breakpoints */
	uint64_t start, end, bias;
	uint64_t offset, inode; /* of the mapping */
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
/* The function's first instruction in the file; NULL if no breakpoint may replace it. */
const unsigned char *image_entry(const struct image *image, const struct symbol *function);
/* Of every function that has such an entry. */
bool image_patch(const struct image *image, int memory, enum patch patch);
bool image_restore(const struct image *image, int memory, uint64_t address);
bool trap_plant(int memory, uint64_t address);

#endif
