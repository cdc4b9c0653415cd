#include "import/perf-script/line-cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* A frame mostly has the caller that it had before, and comparing is cheaper than hashing. */
struct frame_line {
	const char *text;
	uint32_t length, point;
	name_id next;
};

uint32_t frame_lines_guess(struct frame_lines *known, struct input *input)
{
	if (!known->lines)
		return NONE;

	const name_id next = known->lines[known->last].next;
	const struct frame_line *guess = &known->lines[next];

	if (!input_guess_line(input, guess->text, guess->length))
		return NONE;
	known->last = next;
	return guess->point;
}

uint32_t frame_lines_find(struct frame_lines *known, struct line line)
{
	const name_id found = names_find(&known->texts, line.text, line.length);

	if (found == NONE)
		return NONE;
	known->lines[known->last].next = found;
	known->last = found;
	return known->lines[found].point;
}

void frame_lines_add(struct frame_lines *known, struct line line, uint32_t point)
{
	const name_id added = names_intern(&known->texts, line.text, line.length);

	GROW(known->lines, known->capacity, known->texts.count);
	known->lines[added] = (struct frame_line){names_text(&known->texts, added),
						  (uint32_t)line.length, point, added};
	known->last = added;
}

void frame_lines_release(struct frame_lines *known)
{
	names_release(&known->texts);
	free(known->lines);
}
