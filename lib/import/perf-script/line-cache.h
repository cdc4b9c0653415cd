/* The lines of call chains, which repeat so much that each is parsed only once. */
#ifndef IMPORT_PERF_SCRIPT_LINE_CACHE_H
#define IMPORT_PERF_SCRIPT_LINE_CACHE_H

#include "base/input.h"
#include "base/names.h"

/* Starts zeroed. */
struct line_cache {
	struct names texts;
	struct cached_line *lines;
	size_t capacity;
	name_id last;
};

/* The point that the line was added with, or NONE. */
uint32_t line_cache_find(struct line_cache *cache, struct line line);
/* Consumes the next line and gives its point, if it followed the last line before; else NONE. */
uint32_t line_cache_guess(struct line_cache *cache, struct input *input);
void line_cache_add(struct line_cache *cache, struct line line, uint32_t point);
void line_cache_release(struct line_cache *cache);

#endif
