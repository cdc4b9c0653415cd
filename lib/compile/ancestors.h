/* The processes that started this one. */
#ifndef COMPILE_ANCESTORS_H
#define COMPILE_ANCESTORS_H

#include <stdbool.h>

#include "base/buffer.h"

bool parent_is_ccache(void);
/* Adds to a key what tells this run of make or ninja from all others. False if there is none. */
bool ancestors_add_build(struct buffer *key);

#endif
