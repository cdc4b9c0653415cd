/* One gmon.out, in any of its dialects. */
#ifndef IMPORT_GMON_FILE_H
#define IMPORT_GMON_FILE_H

#include "base/input.h"
#include "base/pair-map.h"
#include "binary/binary.h"

enum gmon_dialect {
	GMON_GLIBC,	/* the histogram spans the program's code exactly */
	GMON_EMBEDDED,	/* any other runtime or debugger, in glibc's format or BSD's */
	GMON_STACKPROF, /* arcs count samples, and join a return address to a sampled one */
};

enum {
	GMON_UNIT_BYTES = 15
};

struct gmon_file {
	enum gmon_dialect dialect;
	struct map bins;    /* start, end; only those with ticks */
	struct map arcs;    /* from, self */
	uint64_t low, high; /* of the last histogram */
	uint32_t rate;	    /* ticks a second; 0 if unknown */
	char unit[GMON_UNIT_BYTES + 1];
};

/* The binary gives the byte order and word size. The file starts zeroed, and must be released. */
bool gmon_read(struct gmon_file *file, struct input *input, const struct binary *binary,
	       struct error *error);
void gmon_release(struct gmon_file *file);

#endif
