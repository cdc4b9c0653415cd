/*
 * Code between start and end labels, which must stay contiguous. Such a range is recognised by a
 * label with no code after it in its section, since that label means something only while the
 * sections around it stay where they are.
 */
#ifndef LINK_CONTIGUOUS_CODE_H
#define LINK_CONTIGUOUS_CODE_H

#include "base/string-list.h"
#include "binary/object-file.h"
#include "order/order.h"

#define CONTIGUOUS_PROBLEM                                                                         \
	"the profile's functions lie between labels, as in %s, and must stay there"

/* Starts zeroed. */
struct contiguous_code {
	struct names names;  /* by which an order could move a part of a range */
	const char *example; /* a file with a range, borrowed; or NULL */
	/* Objects that hold nothing but a label, and so bound the code of others. */
	size_t bound_count;
	const char *first_bound, *last_bound;
};

/* Takes the objects in the order of the link. */
void contiguous_add_object(struct contiguous_code *ranges, const struct object *object);
/* Then adds the ranges that span files. It compares the objects' paths with these by pointer. */
void contiguous_finish(struct contiguous_code *ranges, const struct string_list *files);
void contiguous_release(struct contiguous_code *ranges);

/* Removes the functions whose move would break a range, and returns how many they were. */
size_t contiguous_exclude(const struct contiguous_code *ranges, struct order *order);

#endif
