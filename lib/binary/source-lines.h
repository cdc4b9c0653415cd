/* The source line of an address. This is the one place that uses libbfd. */
#ifndef BINARY_SOURCE_LINES_H
#define BINARY_SOURCE_LINES_H

#include <stdbool.h>
#include <stdint.h>

struct lines;

struct source_line {
	uint32_t number;	/* 0 for code that the compiler ties to no line */
	uint32_t discriminator; /* which of the line's basic blocks, as DWARF has it */
};

/* alt_path is from dwarf_file_find_alt. NULL if libbfd cannot read the file. */
struct lines *lines_open(const char *path, const char *alt_path);
/* In inlined code it is the innermost line. */
bool lines_find(struct lines *lines, uint64_t address, struct source_line *line);
void lines_close(struct lines *lines);

#endif
