/* What the format and the linkers need of a function's name. */
#ifndef PROFILE_SYMBOL_H
#define PROFILE_SYMBOL_H

#include "base/names.h"

/*
 * Interns a name, altered so that it can stand as a header and as a call target: underscores
 * replace, or go before, whatever would be read as syntax. No linker symbol is altered.
 */
name_id symbol_intern(struct names *names, const char *text, size_t length);

/* Whether a name is free of the bytes that mean something in a linker script or order file. */
bool symbol_is_linkable(const char *name);

/* The length of a name without the suffixes of clones and LTO: of f, in f.part.0.isra.0. */
size_t symbol_stem_length(const char *name);

/* Whether a name is of the rarely run part of a function: f.cold, or f() [clone .cold]. */
bool symbol_is_cold_part(const char *name);
/* Whether a jump goes to a cold part, or from one back to its function, and so is no call. */
bool symbol_is_cold_jump(const char *from, const char *to);

/* Whether the C run time's start files put this function into every program or library. */
bool symbol_is_start_code(const char *name);
/* Whether two names differ only as a C++ constructor's C1 and C2, or a destructor's D1 and D2. */
bool symbol_is_variant(const char *a, const char *b);

#endif
