/* Carrying a profile over to another build of the program. */
#ifndef ORDER_MATCH_H
#define ORDER_MATCH_H

#include "order/order.h"

/* Fills in the graph and the functions of an order that has a build. The old graph is sorted. */
void match_order(struct order *order, const struct graph *old);

#endif
