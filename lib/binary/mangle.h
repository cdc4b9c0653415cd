/* C++ symbols for the functions of internal linkage, which GCC's DWARF gives only source names. */
#ifndef BINARY_MANGLE_H
#define BINARY_MANGLE_H

#include <elfutils/libdw.h>

/*
 * The symbol of a subprogram entry that has a name, by the Itanium C++ ABI; for the caller to free.
 * Where that would involve a template, a lambda, a local class or a rare type, it is the mangled
 * qualified name alone, without template arguments or parameters.
 */
char *mangle_subprogram(Dwarf_Die *entry);

#endif
