/* Evicting a file from the page cache, which anyone who can read it may do. */
#ifndef BENCH_PAGE_CACHE_H
#define BENCH_PAGE_CACHE_H

#include <stdbool.h>

/* The kernel keeps, without saying so, pages that a process has mapped and files in tmpfs. */
void page_cache_evict(const char *path);
/* Evicts the file, and tells whether its first page then had to come from the disk. */
bool page_cache_try_evict(const char *path);

#endif
