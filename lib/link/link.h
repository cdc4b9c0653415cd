/* What prof-ld does in place of a linker: link in order if it can, and otherwise plainly. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include "link/linker-options.h"

/*
 * Runs the linker of this name with the arguments, which may hold further settings. command[0]
 * is the name, and may be overwritten. Returns the exit status, having printed any message.
 */
int link_command(const struct settings *settings, char **command);

#endif
