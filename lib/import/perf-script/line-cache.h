/* The lines of call chains, which repeat so much that each is parsed only once. */
#ifndef IMPORT_PERF_SCRIPT_LINE_CACHE_H
#define IMPORT_PERF_SCRIPT_LINE_CACHE_H

#include "base/input.h"
#include "base/names.h"

/* Starts zeroed. */
struct frame_lines {
	struct names texts;
	struct frame_line *lines;
	size_t capacity;
	name_id last;
};

/* The point that the line was added with, or NONE. */
uint32_t frame_lines_find(struct frame_lines *known, struct line line);
/* The same for the input's next line, if it is the one that came next last time. */
uint32_t frame_lines_guess(struct frame_lines *known, struct input *input);
void frame_lines_add(struct frame_lines *known, struct line line, uint32_t point);
void frame_lines_release(struct frame_lines *known);

#endif
