/* Building a binary's tables of symbols and functions. */
#ifndef BINARY_SYMBOL_TABLE_H
#define BINARY_SYMBOL_TABLE_H

#include "binary/binary.h"

/* From one of the binary's own sections, which may be NULL. libelf has the cause of a failure. */
bool symbols_read(struct binary *binary, Elf_Scn *table);

/* Ignores a symbol that does not name code. The name lasts as long as the binary. */
void symbols_add(struct binary *binary, const char *name, const GElf_Sym *symbol);
/* Makes the tables from what was added, and may be repeated after more is. */
void symbols_finish(struct binary *binary);
/* The same for a link in progress, which has no sections. */
void symbols_finish_below(struct binary *binary, uint64_t code_end);
/* Makes the functions searchable. symbols_finish and symbols_finish_below end with this. */
void symbols_index(struct binary *binary);
void symbols_release(struct binary *binary);

#endif
