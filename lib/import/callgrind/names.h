/* What callgrind does to function names, which gprof2dot passes on. */
#ifndef IMPORT_CALLGRIND_NAMES_H
#define IMPORT_CALLGRIND_NAMES_H

#include "import/common/name-counts.h"

/* Valgrind's one name for _start and for the C library's function that calls main. */
#define BELOW_MAIN "(below main)"

/* The length without the context that follows a name, as in fib'2'main. Its own quotes stay. */
size_t callgrind_name_length(const char *name);
/* Gives each BELOW_MAIN its real name. No function may be added afterwards. */
void callgrind_name_below_main(struct name_counts *counts);

#endif
