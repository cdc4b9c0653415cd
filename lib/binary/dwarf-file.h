/* A file of DWARF, open in libdw together with its alt file. */
#ifndef BINARY_DWARF_FILE_H
#define BINARY_DWARF_FILE_H

#include <elfutils/libdw.h>

#include "binary/binary.h"

struct dwarf_file {
	Dwarf *dwarf, *alt; /* alt is NULL unless dwz made an alt file */
	int fd, alt_fd;
};

/* False, with nothing to close, if the binary has no DWARF that libdw can read. */
bool dwarf_file_open(struct dwarf_file *file, const struct binary *binary);
void dwarf_file_close(struct dwarf_file *file);

/* The entry that holds a unit's other entries. With -gsplit-dwarf it is in a .dwo file. */
Dwarf_Die dwarf_unit_contents(Dwarf_Die top);
/* Moves to the entry that an attribute of this one refers to. False if there is none. */
bool dwarf_follow(Dwarf_Die *entry, unsigned attribute);
/* 0 for an attribute that is NULL or no number. */
uint32_t dwarf_number(Dwarf_Attribute *attribute);
bool dwarf_unit_is_by_llvm(Dwarf_Die *unit);
/* The linkage name of an entry or of what it is an instance of; or NULL. */
const char *dwarf_linkage_name(Dwarf_Die *entry);

#endif
