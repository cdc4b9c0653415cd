/* Keeping the recorder alive, because the command that it traces would die with it. */
#ifndef RECORD_RESOURCES_H
#define RECORD_RESOURCES_H

#include <stdbool.h>

#define OBSTACLE_SHORTAGE "the recorder ran short of descriptors or memory"

/* Raises the soft resource limits to the hard ones. */
void resources_raise(void);
/* Puts them back, in the child that becomes the command. */
void resources_restore(void);
/*
 * For a new descriptor that is to stay open. Returns it, unless too few would be left for reading
 * /proc and binaries; then closes it, and returns -1 with errno set.
 */
int descriptor_keep(int descriptor);
/* Closes every descriptor above standard error but one. */
void resources_close_descriptors(int kept);
/* Whether errno tells of a lack of descriptors or memory. */
bool resources_ran_short(void);

/*
 * Binaries are mapped, so reading one raises SIGBUS once the command has truncated it, as cp does.
 * From this call on, what was cut off reads as zeros.
 */
void resources_survive_truncation(void);

#endif
