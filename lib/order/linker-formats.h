/* Writing an order in the format that each linker reads. */
#ifndef ORDER_LINKER_FORMATS_H
#define ORDER_LINKER_FORMATS_H

#include <stdio.h>

#include "order/order.h"

enum order_format {
	FORMAT_SYMBOLS,	      /* lld --symbol-ordering-file */
	FORMAT_LD,	      /* GNU ld 2.43 and later, --section-ordering-file */
	FORMAT_LD_SCRIPT,     /* GNU ld 2.40 and later, -T */
	FORMAT_GOLD,	      /* gold --section-ordering-file */
	FORMAT_LLD_GRAPH,     /* lld --call-graph-ordering-file, for lld's own clustering */
	FORMAT_OLD_LD_SCRIPT, /* GNU ld before 2.40, -T: only the start of the order */
	FORMAT_LLD_LTEXT,     /* lld 13 and later, -T: lets its other two formats order .ltext */
};

bool order_format_parse(const char *name, enum order_format *format);
void order_write(const struct order *order, enum order_format format, FILE *stream);

#endif
