/* The recorder's own resource limits. If it reached one, it would take the command down too. */
#ifndef RECORD_RESOURCES_H
#define RECORD_RESOURCES_H

#include <stdbool.h>

#define OBSTACLE_SHORTAGE "the recorder ran short of descriptors or memory"

/* Raises the soft limits to the hard ones. */
void resources_raise(void);
/* Puts them back, in the child that becomes the command. */
void resources_restore(void);
/*
 * For a new descriptor that is to stay open. Returns it, unless too few would be left for reading
 * /proc and binaries; then closes it, and returns -1 with errno set.
 */
int descriptor_keep(int descriptor);
/* Whether errno tells of a lack of descriptors or memory. */
bool resources_ran_short(void);

#endif
