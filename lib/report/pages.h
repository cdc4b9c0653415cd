/* The pages of code that runs touch. */
#ifndef REPORT_PAGES_H
#define REPORT_PAGES_H

#include <stdio.h>

#include "report/placement.h"

/* Which runs need a function. A footprint for one class includes the classes before it. */
enum need {
	NEED_EVERY_RUN,
	NEED_HALF_OF_RUNS,
	NEED_ANY_RUN,
	NEED_NO_RUN
};

struct pages {
	const struct placement *placement;
	uint64_t size; /* a power of two */
};

/* The addresses of one of the binary's functions, both inclusive. */
struct extent {
	uint64_t first, last;
	enum need need;
};

struct footprint {
	uint64_t bytes, touched, fewest;
};

/* "every run" and so on, for any need but NEED_NO_RUN. */
const char *need_words(enum need need);

struct extent pages_extent(const struct pages *pages, size_t function);
/* The footprint of the functions with this need or a greater; NEED_NO_RUN takes in all code. */
struct footprint pages_footprint(const struct pages *pages, enum need need);

/* A map of the pages, as SVG. */
void pages_draw(const struct pages *pages, const char *title, FILE *stream);

#endif
