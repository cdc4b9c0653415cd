#include "import/perf-script/line-cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* A frame mostly has the caller that it had before, and comparing is cheaper than hashing. */
struct cached_line {
	const char *text;
	uint32_t length, point;
	name_id next;
};

uint32_t line_cache_guess(struct line_cache *cache, struct input *input)
{
	if (!cache->lines)
		return NONE;

	const name_id next = cache->lines[cache->last].next;
	const struct cached_line *guess = &cache->lines[next];

	if (!input_guess_line(input, guess->text, guess->length))
		return NONE;
	cache->last = next;
	return guess->point;
}

uint32_t line_cache_find(struct line_cache *cache, struct line line)
{
	const name_id found = names_find(&cache->texts, line.text, line.length);

	if (found == NONE)
		return NONE;
	cache->lines[cache->last].next = found;
	cache->last = found;
	return cache->lines[found].point;
}

void line_cache_add(struct line_cache *cache, struct line line, uint32_t point)
{
	const name_id added = names_intern(&cache->texts, line.text, line.length);

	GROW(cache->lines, cache->capacity, cache->texts.count);
	cache->lines[added] = (struct cached_line){names_text(&cache->texts, added),
						   (uint32_t)line.length, point, added};
	cache->last = added;
}

void line_cache_release(struct line_cache *cache)
{
	names_release(&cache->texts);
	free(cache->lines);
}
