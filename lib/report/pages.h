/* The pages of code that runs touch. */
#ifndef REPORT_PAGES_H
#define REPORT_PAGES_H

#include <stdio.h>

#include "report/placement.h"

/* Each class of code includes those before it. */
enum need {
	NEED_EVERY_RUN,
	NEED_HALF_OF_RUNS,
	NEED_ANY_RUN,
	NEEDS
};

struct pages {
	const struct binary *binary;
	const struct placement *placement;
	uint64_t size; /* a power of two */
};

/* The bytes of one of the binary's functions. NEEDS is the need of one that did not run. */
struct extent {
	uint64_t first, last;
	enum need need;
};

struct footprint {
	uint64_t bytes, touched, fewest;
};

struct extent pages_extent(const struct pages *pages, size_t function);
/* With NEEDS, that of all the code. */
struct footprint pages_footprint(const struct pages *pages, enum need need);

/* A map of the pages, as SVG. */
void pages_draw(const struct pages *pages, const char *title, FILE *stream);

#endif
