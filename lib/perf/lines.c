#include "perf/lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* A frame mostly has the caller that it had before, and comparing is cheaper than hashing. */
struct frame_line {
	const char *text;
	uint32_t length, point;
	name_id next;
};

static bool is_line(const struct frame_line *known, struct line line)
{
	return known->length == line.length && memcmp(known->text, line.text, line.length) == 0;
}

uint32_t frame_lines_find(struct frame_lines *known, struct line line)
{
	if (!known->lines)
		return NONE;

	struct frame_line *last = &known->lines[known->last];

	if (!is_line(&known->lines[last->next], line)) {
		const name_id found = names_find(&known->texts, line.text, line.length);

		if (found == NONE)
			return NONE;
		last->next = found;
	}
	known->last = last->next;
	return known->lines[known->last].point;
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
