/* From the rounded addresses of gmon.out to the code that they stand for. */
#ifndef IMPORT_GMON_ATTRIBUTION_H
#define IMPORT_GMON_ATTRIBUTION_H

#include "import/common/address-counts.h"
#include "import/gmon/file.h"

void gmon_attribute(const struct gmon_file *file, const struct binary *binary,
		    struct address_counts *counts);

#endif
