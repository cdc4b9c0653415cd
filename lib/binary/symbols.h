/* Building a binary's tables of symbols and functions. For lib/binary itself. */
#ifndef BINARY_SYMBOLS_H
#define BINARY_SYMBOLS_H

#include "binary/binary.h"

/* From one of the binary's own sections, which may be NULL. libelf has the cause of a failure. */
bool symbols_read(struct binary *binary, Elf_Scn *table);

/* Ignores a symbol that does not name code. The name lasts as long as the binary. */
void symbols_add(struct binary *binary, const char *name, const GElf_Sym *symbol);
/* Makes the tables from what was added. */
void symbols_finish(struct binary *binary);
/* Its last step, which makes the functions searchable. */
void symbols_index(struct binary *binary);
void symbols_release(struct binary *binary);

#endif
