/* From the rounded addresses of gmon.out to the code that they stand for. */
#ifndef GMON_ATTRIBUTE_H
#define GMON_ATTRIBUTE_H

#include "gmon/file.h"
#include "tally/tally.h"

void gmon_attribute(const struct gmon_file *file, const struct binary *binary, struct tally *tally);

#endif
