/*
 * Go's linker tries each flag on the C compiler before it uses it, with the build's -Wl, options
 * but without the hook. prof-ld's options then fail every probe, and -no-pie is left out.
 */
#ifndef LINK_GO_BUILD_H
#define LINK_GO_BUILD_H

#include "link/command-line.h"

/* Whether that happened here: the link would make a PIE of Go code that cannot run as one. */
bool go_lost_no_pie(const struct link_line *line);

#endif
