/*
 * The inlined copies of functions that a function holds, from DWARF. A compilation unit is read
 * when one of its functions is first asked about.
 */
#ifndef BINARY_INLINED_INSTANCES_H
#define BINARY_INLINED_INSTANCES_H

#include "binary/binary.h"

struct inlined_instance {
	uint32_t parent; /* an earlier instance; NONE if it was inlined into the function itself */
	uint32_t origin; /* numbers the inlined function, alike for its copies, within the reader */
	uint32_t call_line;
};

/*
 * Code of an instance, which includes that of its children. An empty range is a point that
 * control passes when the instance runs: its entry, or where it would be had it left any code.
 * Debug information may be wrong, so nothing says that an instruction starts there.
 */
struct inlined_range {
	uint64_t start, end;
	uint32_t instance;
};

struct inlined_instances {
	struct inlined_instance *list;
	struct inlined_range *ranges; /* by instance, and all within the function's symbol */
	size_t count, capacity, range_count, range_capacity;
};

struct dwarf_file;
struct inline_reader;

/* Where a row of the line table starts. Rows may share an address. */
struct line_starts {
	uint64_t *addresses;
	size_t count, capacity;
};

/* NULL if the binary, which must outlast the reader, has no DWARF. */
struct inline_reader *inline_reader_open(const struct binary *binary);
/*
 * The result lasts until the next call, and is empty where DWARF is missing or damaged. A cold
 * part lists all the instances of its function, with only its own ranges, and the reverse.
 */
const struct inlined_instances *inline_reader_instances(struct inline_reader *reader,
							const struct symbol *function);
/* The symbol that an origin has where it is not inlined, for the caller to free; or NULL. */
char *inline_reader_name(struct inline_reader *reader, uint32_t origin);
/* The line that declares an origin; 0 if unknown. */
uint32_t inline_reader_declared_at(const struct inline_reader *reader, uint32_t origin);
/* Appends those within a function, rising. */
void inline_reader_line_starts(struct inline_reader *reader, const struct symbol *function,
			       struct line_starts *starts);
const struct dwarf_file *inline_reader_file(const struct inline_reader *reader);
/* Harmless on NULL. */
void inline_reader_close(struct inline_reader *reader);

#endif
