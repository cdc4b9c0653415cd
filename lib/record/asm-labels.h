/*
 * A symbol without a type in hand-written assembly may name code or a table, and a breakpoint
 * would corrupt a table.
 */
#ifndef RECORD_ASM_LABELS_H
#define RECORD_ASM_LABELS_H

#include "binary/binary.h"

static inline bool symbol_is_surely_code(const struct symbol *function)
{
	return function->type != STT_NOTYPE;
}

/* Makes a function of each label that code leads to. False if any others are left in doubt. */
bool asm_labels_resolve(struct binary *binary);

#endif
