/* Which compiler a command runs. */
#ifndef COMPILE_COMPILER_H
#define COMPILE_COMPILER_H

#include "compile/flags.h"

/* The file that the shell would run for a name, for the caller to free; or NULL. */
char *compiler_find(const char *name);
/* Asks the compiler, or the cache. target is the argument of clang's --target, or NULL. */
struct compiler compiler_identify(const char *name, const char *target);

#endif
