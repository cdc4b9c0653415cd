#include "base/group-by.h"

#include <stdlib.h>

#include "base/alloc.h"

void groups_init(struct groups *groups, size_t key_count, size_t count,
		 size_t (*key_of)(const void *context, size_t position), const void *context)
{
	groups->starts = xcalloc(key_count + 1, sizeof *groups->starts);
	groups->members = xcalloc(count, sizeof *groups->members);
	for (size_t i = 0; i < count; i++)
		groups->starts[key_of(context, i)]++;
	for (size_t key = 0; key < key_count; key++)
		groups->starts[key + 1] += groups->starts[key];
	/* Each entry now marks its group's end; filling backwards moves it to the start. */
	for (size_t i = count; i-- > 0;)
		groups->members[--groups->starts[key_of(context, i)]] = (uint32_t)i;
}

void groups_release(struct groups *groups)
{
	free(groups->starts);
	free(groups->members);
	*groups = (struct groups){0};
}
