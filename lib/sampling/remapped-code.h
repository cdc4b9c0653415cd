/*
 * Telling code that was moved to other memory at the same address, as for huge pages, from new
 * code where a library used to be. The kernel reports no unmapping, so both look like anonymous
 * memory over a file's code, and only the shape of the mapping tells them apart.
 */
#ifndef SAMPLING_REMAPPED_CODE_H
#define SAMPLING_REMAPPED_CODE_H

#include "sampling/address-space.h"
#include "sampling/module.h"

/*
 * As spaces_map, but moved code keeps its file. Memory that may be either gets a module of its
 * own, whose "covered" is the library.
 */
void spaces_map_keeping_moved(struct spaces *spaces, struct module_cache *modules, uint32_t pid,
			      struct mapping mapping);

/* Whether a mapping's name, from the kernel or perf, means memory that no binary backs. */
bool is_anonymous_memory(const char *path);

#endif
