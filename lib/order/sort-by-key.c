#include "order/sort-by-key.h"

#include <stdlib.h>

#include "base/alloc.h"

struct keyed {
	double key;
	uint32_t index;
};

static int compare_keyed(const void *first, const void *second)
{
	const struct keyed *a = first, *b = second;
	const int order = COMPARE(a->key, b->key);

	return order ? order : COMPARE(a->index, b->index);
}

void sort_by_key(uint32_t *indices, size_t count,
		 double (*key_of)(const void *context, uint32_t index), const void *context)
{
	struct keyed *keyed = xcalloc(count, sizeof *keyed);

	for (size_t i = 0; i < count; i++)
		keyed[i] = (struct keyed){key_of(context, indices[i]), indices[i]};
	sort_array(keyed, count, sizeof *keyed, compare_keyed);
	for (size_t i = 0; i < count; i++)
		indices[i] = keyed[i].index;
	free(keyed);
}
