/* The positions of an array, grouped by a small key in linear time. */
#ifndef BASE_GROUP_BY_H
#define BASE_GROUP_BY_H

#include <stddef.h>
#include <stdint.h>

struct groups {
	uint32_t *starts, *members;
};

/* The positions that share a key. They rise, but the caller may sort them in place. */
struct group {
	uint32_t *members;
	size_t count;
};

/* key_of gives each position below count a key below key_count. */
void groups_init(struct groups *groups, size_t key_count, size_t count,
		 size_t (*key_of)(const void *context, size_t position), const void *context);
void groups_release(struct groups *groups);

static inline struct group groups_get(const struct groups *groups, size_t key)
{
	return (struct group){groups->members + groups->starts[key],
			      groups->starts[key + 1] - groups->starts[key]};
}

#endif
