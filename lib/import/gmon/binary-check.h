/* gmon.out names no binary, so whether one wrote it has to be told from its addresses. */
#ifndef IMPORT_GMON_BINARY_CHECK_H
#define IMPORT_GMON_BINARY_CHECK_H

#include "import/gmon/file.h"

/* Fails if the file of that name cannot be a profile of the binary. */
bool gmon_check_binary(const struct gmon_file *file, const char *name, const struct binary *binary,
		       struct error *error);

#endif
