/* How much of a profile is in a link's result. */
#ifndef LINK_COVERAGE_H
#define LINK_COVERAGE_H

#include "binary/binary.h"
#include "profile/graph.h"

/* Of the functions that ran, leaving aside those that every program has. */
struct coverage {
	size_t found, total;
};

/* Those that the result has by the same names. */
struct coverage coverage_by_name(const struct binary *result, const struct graph *graph);
/* Those that matching can follow into it, which is slower to find out. */
struct coverage coverage_by_descent(const struct binary *result, const struct graph *graph);

#endif
