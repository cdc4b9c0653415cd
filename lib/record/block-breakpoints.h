/* The breakpoints on the basic blocks of an image that is covered. */
#ifndef RECORD_BLOCK_BREAKPOINTS_H
#define RECORD_BLOCK_BREAKPOINTS_H

#include "record/image.h"

/* Call it while the function's own breakpoint is in place, so that no other thread slips by. */
void block_breakpoints_enter(const struct image *image, struct memory memory,
			     const struct symbol *function);
/* Notes that the code at a link-time address runs, and removes what that makes needless. */
void block_breakpoints_reach(const struct image *image, struct memory memory, uint64_t address);
/*
 * Gives a block a breakpoint once more, through the mem file and while threads run. False for a
 * function's first block and one that starts with an instruction of one byte: there the tracer
 * could not tell if the program's own SIGTRAP had absorbed the trap.
 */
bool block_breakpoints_plant_again(const struct image *image, int file, uint32_t block);
void block_breakpoints_remove_all(const struct image *image, struct memory memory);

#endif
