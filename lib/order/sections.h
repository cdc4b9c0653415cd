/* The sections that an order's functions lie in, for the linkers that order sections. */
#ifndef ORDER_SECTIONS_H
#define ORDER_SECTIONS_H

#include "order/order.h"

enum section_part {
	PART_ITSELF = 1,
	PART_CLONES = 2, /* NAME.SUFFIX, unless placed earlier */
	PART_COLD = 4,	 /* .text.unlikely.NAME */
};

struct section_name {
	const char *name; /* what follows .text. and any group's prefix */
	unsigned parts;
	bool ambiguous; /* .text.NAME may hold other functions, as .text.hot and .text.hot.f do */
};

struct sections {
	struct section_name *list; /* in order, and none twice */
	size_t count, capacity;
	struct names names;
	const struct names *solitary; /* as in the order */
};

void sections_init(struct sections *sections, const struct order *order);
/* Whether NAME followed by the suffix is in the list. */
bool sections_has(const struct sections *sections, const char *name, const char *suffix);
void sections_release(struct sections *sections);

#endif
