/* Reading a dump of addresses: hex text, raw words, or the buffer of contrib/recorder. */
#ifndef IMPORT_PC_DUMP_H
#define IMPORT_PC_DUMP_H

#include "base/input.h"
#include "import/pc/trace.h"

enum byte_order {
	ORDER_OF_BINARY, /* little, with a table */
	ORDER_LITTLE,
	ORDER_BIG,
};

/* The recorder's buffer describes itself, so that only offset_known applies to it. */
struct dump_format {
	size_t width; /* of a raw word in bytes, up to 8; 0 for text */
	enum byte_order order;
	bool pairs;	   /* of caller and callee */
	bool returns;	   /* each caller is a return address */
	bool offset_known; /* trace->offset was given, and is not to be worked out */
};

/* Counts the dump into a trace whose functions are loaded, and calls trace_finish. */
bool dump_read(struct trace *trace, struct input *input, struct dump_format format,
	       struct error *error);

#endif
