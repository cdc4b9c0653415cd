/* The installed files that put prof-ld between a compiler and its linker. */
#ifndef LINK_COMPILER_HOOK_H
#define LINK_COMPILER_HOOK_H

#include "base/diag.h"
#include "base/string-list.h"

/* Whether the file is this copy of prof-ld or another. */
bool is_prof_ld(const char *path);

/* The flags for the compiler that this command runs, for the caller to free. */
char *hook_flags(const struct string_list *compiler, struct error *error);
/* The same for a compiler that is known to be GCC. */
char *hook_gcc_flag(void);

/* The value of COMPILER_PATH that hooks any compiler without a flag. The caller frees it. */
char *hook_compiler_path(void);
/* Its present value without any such hook, for the caller to free; NULL if nothing is left. */
char *hook_other_compiler_path(void);

#endif
